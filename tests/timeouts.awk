# SPDX-License-Identifier: GPL-2.0
#
# Print the NVMe timeouts in a kernel log that have no excuse, and fail if there are any.
#
# A target that is answering when a reset stops its peer drops the controller, and
# leaves the reset's last admin command, a fabrics one, to time out "timeout" seconds
# later. Each drop excuses one such command.

BEGIN { SLACK_S = 10 }

{ now = substr($0, 2) + 0 }

/nvmet.*fatal error occurred/ { dropped_at[++drops] = now }

/nvme.*QID [0-9]+ timeout/ {
	while (used < drops && now - dropped_at[used + 1] > timeout + SLACK_S)
		used++
	if (/opcode 0x7f .*QID 0 / && used < drops) {
		used++
	} else {
		print
		failed = 1
	}
}

END { exit failed }
