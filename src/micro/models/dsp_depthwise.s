@ r0: x. r1: the starts. r2: weights. r3: y. The shape is on the stack. Only for halves.
@ Four channels at a time, whose sums are r4 to r7. r8, r9: a row. r10, r11: its weights. r12: those of
@ the next tap. lr: the next start. The stack holds the starts, the end of y, the taps that are left over
@ from trips of three, and y while r3 is a word past x. r1 becomes the end of the starts. A result that
@ does not fit sets the flag Q.
.macro result sum, shift
    asrs    \sum, \shift
    .if RELU
        bic \sum, \sum, \sum, asr #31
    .endif
    ssat    \sum, #16, \sum
    strh    \sum, [r3], #2
.endm
.macro tap
    ldr     r8, [lr], #4
    ldr     r11, [r12, #4]
    ldr     r10, [r12], #16
    ldr     r9, [r3, r8, lsl #1]
    ldr     r8, [r0, r8, lsl #1]
    smlabb  r4, r8, r10, r4
    smlatt  r5, r8, r10, r5
    smlabb  r6, r9, r11, r6
    smlatt  r7, r9, r11, r7
.endm
.macro half which
    add     r12, r2, #16 * \which
    ldm     r12, {{r4-r7}}
    add     r12, r2, #64 + 8 * \which
    str     r3, [sp, #12]
    adds    r3, r0, #4
    ldr     lr, [sp]
    ldr     r8, [sp, #8]
    cmp     r8, #1
    beq     4f
    bhi     3f
2:  tap
3:  tap
4:  tap
    cmp     lr, r1
    bne     2b
    ldr     r3, [sp, #12]
    add     r8, r2, #32 + 16 * \which
    ldm     r8, {{r8-r11}}
    result  r4, r8
    result  r5, r9
    result  r6, r10
    result  r7, r11
    adds    r0, #8
.endm
    push    {{r4-r11, lr}}
    ldr     r4, [sp, #36]
    lsrs    r5, r4, #16
    add     r5, r3, r5, lsl #1
    uxth    r4, r4
    movw    r7, #0xaaab             @ a third, as Armv7-A need not divide
    mul     r6, r4, r7
    lsrs    r6, r6, #17
    movs    r7, #3
    mls     r6, r6, r7, r4
    push    {{r1, r5-r7}}
    add     r1, r1, r4, lsl #2
    movs    r4, #0
    msr     APSR_nzcvq, r4
1:  half    0
    half    1
    sub     r2, r12, #8
    ldr     r4, [sp, #4]
    cmp     r3, r4
    bne     1b
    mrs     r0, APSR
    and     r0, r0, #1 << 27
    add     sp, #16
    pop     {{r4-r11, pc}}
.purgem result
.purgem tap
.purgem half
