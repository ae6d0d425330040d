@ r0: x. r1: the depth. r2: weights. r3: y. With BLOCKS, their number is on the stack.
@ The sums are s0 and up. Bursts of weights come after them, and then two inputs. Separate multiplies
@ and adds, a burst apart, never wait: that is three cycles a product with its load.
.altmacro
.set BURST, 8
.if OUTPUTS <= 7
    .set BURST, OUTPUTS
.elseif OUTPUTS <= 10
    .set BURST, 14 - OUTPUTS
.endif
.set INPUT, OUTPUTS + BURST
.macro several op, base, first, last
    \op     \base!, {{s\first-s\last}}
.endm
.macro kept op, last
    \op     {{s16-s\last}}
.endm
.macro three op, to, left, right
    \op     s\to, s\left, s\right
.endm
.macro take input
    vmov    s\input, r12
.endm
.macro add_row input
    .set done, 0
    .rept (OUTPUTS + BURST - 1) / BURST
        .set count, OUTPUTS - done
        .if count > BURST
            .set count, BURST
        .endif
        several vldmia, r2, %(OUTPUTS), %(OUTPUTS+count-1)
        .set lane, 0
        .rept count
            three vmul.f32, %(OUTPUTS+lane), %(OUTPUTS+lane), \input
            .set lane, lane + 1
        .endr
        .set lane, 0
        .rept count
            three vadd.f32, %(done+lane), %(done+lane), %(OUTPUTS+lane)
            .set lane, lane + 1
        .endr
        .set done, done + count
    .endr
.endm
.if BLOCKS
    push    {{r4-r6}}
    ldr     r6, [sp, #12]
    mov     r4, r0
    mov     r5, r1
.endif
.if INPUT - RELU > 14
    kept    vpush, %(INPUT+1-RELU)
.endif
9:  several vldmia, r2, 0, %(OUTPUTS-1)
.if RELU
    ldr     r12, [r0], #4
    cmp     r12, #0
    ble     2f
1:  take    %(INPUT)
    add_row %(INPUT)
    subs    r1, #1
    beq     4f
    ldr     r12, [r0], #4
    cmp     r12, #0
    bgt     1b
    @ Its bits are those of 0 or a negative number, or else of a negative NaN.
2:  cmn     r12, #0x800000
    bhi     1b
    adds    r2, #4 * OUTPUTS
    subs    r1, #1
    beq     4f
    ldr     r12, [r0], #4
    cmp     r12, #0
    bgt     1b
    cmn     r12, #0x800000
    bhi     1b
    adds    r2, #4 * OUTPUTS
    subs    r1, #1
    beq     4f
    ldr     r12, [r0], #4
    cmp     r12, #0
    bgt     1b
    b       2b
.else
    @ Two inputs a trip. An odd first one joins halfway.
    lsrs    r1, r1, #1
    bcs     5f
1:  several vldmia, r0, %(INPUT), %(INPUT+1)
    add_row %(INPUT)
2:  add_row %(INPUT+1)
    subs    r1, #1
    bne     1b
.endif
4:  several vstmia, r3, 0, %(OUTPUTS-1)
.if BLOCKS
    mov     r0, r4
    mov     r1, r5
    subs    r6, #1
    bne     9b
.endif
.if INPUT - RELU > 14
    kept    vpop, %(INPUT+1-RELU)
.endif
.if BLOCKS
    pop     {{r4-r6}}
.endif
    bx      lr
.if RELU == 0
5:  several vldmia, r0, %(INPUT+1), %(INPUT+1)
    adds    r1, #1
    b       2b
.endif
.noaltmacro
.irp name, several, kept, three, take, add_row
.purgem \name
.endr
