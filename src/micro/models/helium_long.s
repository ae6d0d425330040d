@ r0: x. r1: weights. r2: y. r3: the depth, with the outputs in its upper half.
@ Four outputs at a time, whose sums must be in even registers: r0, r2, r4 and r6. r1, r3, r5, r7: their
@ rows. r8: x. r9: the depth. r10: y. r11: the bytes of a row's elements. The stack holds x and the end
@ of y, and during a loop the last row and three shifts. A result that does not fit sets the flag Q.
.macro product row, sum
    .if X_BYTES == 1
        vldrb.u8 q1, [\row], #16
        vmlava.s8 \sum, q0, q1
    .else
        .if W_BYTES == 1
            vldrb.s16 q1, [\row], #8
        .else
            vldrh.u16 q1, [\row], #16
        .endif
        vmlava.s16 \sum, q0, q1
    .endif
.endm
.macro result sum, shift
    asrs    \sum, \shift
    .if RELU
        bic \sum, \sum, \sum, asr #31
        .if Y_BYTES == 1
            subs \sum, #128
        .endif
    .endif
    ssat    \sum, #8 * Y_BYTES, \sum
    .if Y_BYTES == 1
        strb \sum, [r10], #1
    .else
        strh \sum, [r10], #2
    .endif
.endm
    push    {{r4-r11, lr}}
    uxth    r9, r3
    lsrs    r3, r3, #16
    mov     r10, r2
    add     r3, r2, r3, lsl #Y_BYTES - 1
    lsl     r11, r9, #W_BYTES - 1
    push    {{r0, r3}}
    movs    r0, #0
    msr     APSR_nzcvq, r0
1:  ldrd    r0, r8, [r1], #8
    add     r3, r1, r11
    ldrd    r2, r12, [r3], #8
    add     r5, r3, r11
    ldrd    r4, lr, [r5], #8
    add     r7, r5, r11
    ldr     r6, [r7], #8
    push    {{r7, r8, r12, lr}}
    ldr     r8, [sp, #16]
.if X_BYTES == 1
    dlstp.8 lr, r9
2:  vldrb.u8 q0, [r8], #16
.else
    dlstp.16 lr, r9
2:  vldrh.u16 q0, [r8], #16
.endif
    product r1, r0
    product r3, r2
    product r5, r4
    product r7, r6
    letp    lr, 2b
    pop     {{r1, r3, r5, r7}}
    ldr     r8, [r1, #-4]
    result  r0, r3
    result  r2, r5
    result  r4, r7
    result  r6, r8
    add     r1, r11
    ldr     r3, [sp, #4]
    cmp     r10, r3
    bne     1b
    mrs     r0, APSR
    and     r0, r0, #1 << 27
    add     sp, #8
    pop     {{r4-r11, pc}}
.purgem product
.purgem result
