@ r0: x. r1: weights. r2: y. r3: the outputs, and then the end of y.
@ The pairs of x stay in r4 and up. r0 is a sum. A result that does not fit sets the flag Q.
.macro product pair, weights
    .if \pair < PAIRS
        .irp number, 4, 5, 6, 7, 8, 9, 10, 11
            .if \number == 4 + \pair
                smlad r0, \weights, r\number, r0
            .endif
        .endr
    .endif
.endm
    push    {{r4-r11, lr}}
.if PAIRS == 1
    ldr     r4, [r0]
.endif
.irp number, 5, 6, 7, 8, 9, 10, 11
    .if \number == 3 + PAIRS
        ldm r0, {{r4-r\number}}
    .endif
.endr
    add     r3, r2, r3, lsl #1
    movs    r0, #0
    msr     APSR_nzcvq, r0
.if PAIRS <= 4
    @ The whole row fits the registers that are left: the bias, the shift in r8, and the pairs.
.if PAIRS == 1
1:  ldm     r1!, {{r0, r8, r9}}
.elseif PAIRS == 2
1:  ldm     r1!, {{r0, r8-r10}}
.elseif PAIRS == 3
1:  ldm     r1!, {{r0, r8-r11}}
.else
1:  ldm     r1!, {{r0, r8-r12}}
.endif
    product 0, r9
    product 1, r10
    product 2, r11
    product 3, r12
    asr     r0, r0, r8
.else
1:  ldr     r0, [r1], #8
.irp pair, 0, 2, 4, 6
    .if \pair + 1 < PAIRS
        ldr r12, [r1], #4
        ldr lr, [r1], #4
    .elseif \pair < PAIRS
        ldr r12, [r1], #4
    .endif
    product \pair, r12
    product (\pair + 1), lr
.endr
    ldr     r12, [r1, #-4 * (PAIRS + 1)]
    asr     r0, r0, r12
.endif
.if RELU
    bic     r0, r0, r0, asr #31
.endif
    ssat    r0, #16, r0
    strh    r0, [r2], #2
    cmp     r2, r3
    bne     1b
    mrs     r0, APSR
    and     r0, r0, #1 << 27
    pop     {{r4-r11, pc}}
.purgem product
