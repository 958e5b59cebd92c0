# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: host
# What ibdim decides by itself. No command here gets as far as the kernel.

# shellcheck source=tests/host/setup.sh
. "$BATS_TEST_DIRNAME/setup.sh"

@test parser/bad_commands_name_their_cause {
	local pattern words

	while IFS='|' read -r pattern words; do
		# shellcheck disable=SC2086
		one_line_error 2 "$pattern" ibdim $words
	done <<-'EOF'
		unknown object 'link'|link show
		unknown command 'frob'|cq frob
		unknown keyword 'lqpn'|cq show lqpn 1
		latency-budget must be a whole number in the range 0..100|dev set a latency-budget 101
		unknown keyword 'stall-msecs'|cq set dev a cqn 1 stall-msecs 500
		unknown policy 'fast'; there are off|dev set a policy fast
		policy needs a value|dev set a policy
		policy is given twice|dev set a policy off policy fixed
		nothing to set|dev set a
		needs 'dev NAME'|dev set policy off
		needs 'cqn|cq set dev a policy off
		1\.\.10000.*not '0'|dev set a max-usecs 0
		1\.\.10000.*not '10001'|dev set a max-usecs 10001
		not '50us'|dev set a max-usecs 50us
		not '-1'|dev set a usecs -1
		not '0x10'|dev set a usecs 0x10
		not '1,000'|dev set a count 1,000
		not '4294967297'|dev set a count 4294967297
		not '18446744073709551617'|qp show cqn 18446744073709551617
		not 'inherit'|qp show pid inherit
		unknown option '-x'|-x dev
		unknown option '--frob'|--frob
		-b needs a file|-b
		from the file alone|-b file dev
	EOF
	one_line_error 2 '1 to 63 bytes' ibdim dev show "$(printf %064d 0)"
	one_line_error 2 "not ''" ibdim cq show cqn ''
	one_line_error 2 'object .\\033\[2J\\012x' ibdim $'\e[2J\nx'
}

@test parser/bad_files_name_their_line {
	local end

	for end in '\n' '\r\n' '\r'; do
		printf "%s$end" '# first' '' 'dev set a policy off' 'dev set a count 0' >file
		one_line_error 1 '^ibdim: file: line 4: count must be' ibdim -b file
	done
	one_line_error 1 'line 1: .*only show, set and reset' ibdim -b - <<<'top'
	one_line_error 1 'line 1: .*no quotes' ibdim -b - <<<'dev set "a" policy off'
	one_line_error 1 'line 1: more than 32 words' ibdim -b - <<<"dev $(seq -s ' ' 40)"
	iconv -t UTF-16 <<<'dev show' >file
	one_line_error 1 'save it as UTF-8' ibdim -b file
	one_line_error 1 'limit of 1 MiB' ibdim -b /dev/zero
	one_line_error 1 'absent: No such file' ibdim -b absent
	one_line_error 1 'Is a directory' ibdim -b .
}

@test parser/help_at_each_level {
	same "dev help" 'show set reset' "$(ibdim dev help | awk '/^ibdim/ { print $3 }' | xargs)"
	same "cq set help" 1 "$(ibdim cq set help | grep -c '^ibdim cq set dev NAME cqn')"
	same "top help" 1 "$(ibdim top help | grep -c '^ibdim')"
	same "-h" "$(ibdim help)" "$(ibdim -h)"
	one_line_error 1 'cannot write' sh -c 'ibdim help >/dev/full'
}

@test parser/manual_has_every_keyword {
	local word words

	words=$(ibdim help | grep -oP '(^ibdim |\[|\|)\K[a-z][a-z-]+' | sort -u)
	check "keywords found" "$(wc -l <<<"$words") > 25"
	sed 's/\\f.//g; s/\\-/-/g' "$TOP/tools/ibdim/ibdim.8" >manual
	for word in $words; do
		grep -qwF -- "$word" manual || fail "ibdim.8 lacks $word"
	done
}

@test parser/completion {
	same objects 'dev cq qp event top monitor metrics apply help' "$(completions ibdim '')"
	same verbs 'show set' "$(completions ibdim -j cq s)"
	same keywords 'max-usecs' "$(completions ibdim dev set a m)"
	same filters 'state stalled' "$(completions ibdim qp show st)"
	same values 'off observe' "$(completions ibdim dev set a policy o)"
	same numbers '' "$(completions ibdim qp show lqpn '')"
	same top 'dev interval-msecs frames' "$(completions ibdim top '')"
}

# FUZZ_RUNS= makes it longer.
@test parser/fuzzer_finds_nothing {
	mkdir corpus
	printf '%s\r\n' $'\xef\xbb\xbf# note' 'dev set a policy fixed usecs 5 count inherit' \
		'cq reset dev a cqn 1' 'qp show stalled type RC' >corpus/seed
	ibdim help | grep -oE '[a-z][a-z-]+|[0-9]+' | sort -u | sed 's/.*/" & "/' >words
	fuzz-script -seed=1 -runs="${FUZZ_RUNS:-30000}" -max_len=512 -dict=words -close_fd_mask=2 corpus
	check "inputs that reached new code" "$(find corpus -type f | wc -l) > 50"
}

@test parser/alerts_fire {
	cat >alerts_test.yml <<-EOF
		rule_files: ["$TOP/packaging/alerts.yml"]
		tests:
		  - input_series:
		      - series: ib_dim_qp_stalled{dev="a",lqpn="2",stalled="no-response"}
		        values: 1 1 1
		    alert_rule_test:
		      - alertname: RdmaQueuePairStalled
		        eval_time: 2m
		        exp_alerts:
		          - exp_labels: {severity: critical, dev: a, lqpn: 2, stalled: no-response}
		            exp_annotations: {summary: "QP 2 on a is stalled: no-response"}
	EOF
	"$("$TOP/tools/guest/get-root")/usr/bin/promtool" test rules alerts_test.yml
}
