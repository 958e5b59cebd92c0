// SPDX-License-Identifier: GPL-2.0
/* Built with a larger struct ib_cq; see Kbuild. */
#include "misbuilt.h"
