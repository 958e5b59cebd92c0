# SPDX-License-Identifier: GPL-2.0

IB_DIM_TOP := $(abspath $(src))
include $(IB_DIM_TOP)/Kbuild.probes

subdir-ccflags-y += -I$(IB_DIM_TOP)/include $(IB_DIM_PROBED)

obj-m += drivers/core/
obj-m += drivers/sw/hcasim/
obj-m += tools/load/
obj-m += tests/probe/
