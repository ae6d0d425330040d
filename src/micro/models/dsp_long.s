@ r0: x. r1: weights. r2: y. r3: the depth, with the outputs in its upper half.
@ Two outputs at a time, and eight inputs a trip. r1, r2: the two rows. r3: the end of x. r4, r5: the
@ sums. r6 to r9: the inputs as halves. The stack holds x, y, the end of y, and the bytes of a row's
@ elements, and where the loop is entered: it has four trips in a row, and skips those that the depth
@ lacks. A result that does not fit sets the flag Q.
.macro products row, sum
    .if W_BYTES == 2
        ldm     \row!, {{r10-r12, lr}}
    .else
        @ Even bytes go with r6 and r8, and odd ones with r7 and r9.
        ldm     \row!, {{r11, lr}}
        sxtb16  r10, r11
        sxtb16  r11, r11, ror #8
        sxtb16  r12, lr
        sxtb16  lr, lr, ror #8
    .endif
    smlad   \sum, r10, r6, \sum
    smlad   \sum, r11, r7, \sum
    smlad   \sum, r12, r8, \sum
    smlad   \sum, lr, r9, \sum
.endm
.macro trip
    .if X_BYTES == 1
        ldm     r0!, {{r7, r9}}
        sxtb16  r6, r7
        sxtb16  r7, r7, ror #8
        sxtb16  r8, r9
        sxtb16  r9, r9, ror #8
    .elseif W_BYTES == 1
        ldm     r0!, {{r7, r9-r11}}
        pkhbt   r6, r7, r9, lsl #16
        pkhtb   r7, r9, r7, asr #16
        pkhbt   r8, r10, r11, lsl #16
        pkhtb   r9, r11, r10, asr #16
    .else
        ldm     r0!, {{r6-r9}}
    .endif
    products r1, r4
    products r2, r5
.endm
.macro result sum, row
    sub     r10, \row, r9
    ldr     r10, [r10, #-4]
    asr     \sum, \sum, r10
    .if RELU
        bic \sum, \sum, \sum, asr #31
        .if Y_BYTES == 1
            sub \sum, #128
        .endif
    .endif
    ssat    \sum, #8 * Y_BYTES, \sum
    .if Y_BYTES == 1
        strb \sum, [r7], #1
    .else
        strh \sum, [r7], #2
    .endif
.endm
    push    {{r4-r11, lr}}
    uxth    r9, r3
    lsrs    r3, r3, #16
    mov     r7, r2
    add     r8, r2, r3, lsl #Y_BYTES - 1
    add     r3, r0, r9, lsl #X_BYTES - 1
    sub     r9, r3, r0
.if W_BYTES < X_BYTES
    lsr     r9, r9, #1
.endif
    adr.w   r4, 2f
    adr.w   r5, 3f
    subs    r5, r4
    subs    r6, r0, r3
    ubfx    r6, r6, #2 + X_BYTES, #2
    mla     r10, r5, r6, r4
    push    {{r0, r7-r10}}
    movs    r4, #0
    msr     APSR_nzcvq, r4
1:  ldr     r10, [sp, #16]
    ldr     r4, [r1], #8
    add     r2, r1, r9
    ldr     r5, [r2], #8
    mov     pc, r10                 @ which stays in Thumb or in Arm code
2:  trip
3:  trip
    trip
    trip
    cmp     r0, r3
    bne     2b
    ldm     sp, {{r0, r7-r9}}
    result  r4, r1
    result  r5, r2
    str     r7, [sp, #4]
    mov     r1, r2
    cmp     r7, r8
    bne     1b
    mrs     r0, APSR
    and     r0, r0, #1 << 27
    add     sp, #20
    pop     {{r4-r11, pc}}
.purgem trip
.purgem products
.purgem result
