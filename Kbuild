# SPDX-License-Identifier: GPL-2.0

export IB_DIM_TOP := $(abspath $(src))
include $(IB_DIM_TOP)/Kbuild.ofa
include $(IB_DIM_TOP)/Kbuild.probes

subdir-ccflags-y += -I$(IB_DIM_TOP)/include $(IB_DIM_PROBED)

obj-m += drivers/core/
obj-m += drivers/hw/connectx/ drivers/hw/hermon/
obj-m += drivers/hw/neteffect/ drivers/hw/hfi1/
obj-m += drivers/sw/hcasim/
obj-m += tools/load/
obj-m += tests/probe/ tests/misbuilt/
obj-$(if $(CONFIG_MLX5_CORE),m) += tests/mlx5_query/
obj-$(if $(CONFIG_KUNIT),m) += tests/kunit/

# What DKMS builds: no software adapter, load generator or test. Keep this last.
ifdef IB_DIM_PRODUCT_ONLY
obj-m := $(filter drivers/core/ drivers/hw/%,$(obj-m))
endif
