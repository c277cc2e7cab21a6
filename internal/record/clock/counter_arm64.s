//go:build gc && !purego

#include "textflag.h"

// func Raw() int64
TEXT ·Raw(SB), NOSPLIT, $0-8
	MRS  CNTVCT_EL0, R0
	MOVD R0, ret+0(FP)
	RET
