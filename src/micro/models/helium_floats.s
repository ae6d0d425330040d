@ r0: x. r1: the depth. r2: weights. r3: y. With BLOCKS, their number is on the stack.
@ The sums are q0 and up, the last of them under a predicate if it is not full. r12 is an input.
.macro move op, register, base, first
    .if OUTPUTS - \first >= 4
        \op\().32 \register, [\base], #16
    .else
        vpst
        \op\()t.32 \register, [\base], #4 * (OUTPUTS - \first)
    .endif
.endm
.macro each what:vararg
    .irp number, 0, 1, 2, 3
        .if 4 * \number < OUTPUTS
            \what q\number, 4 * \number
        .endif
    .endr
.endm
.macro load sums, first
    move    vldrw, \sums, r2, (\first)
.endm
.macro store sums, first
    move    vstrw, \sums, r3, (\first)
.endm
.macro add_row sums, first
    .if OUTPUTS > 12
        move vldrw, q4, r2, (\first)
        vfma.f32 \sums, q4, r12
    .else
        move vldrw, q3, r2, (\first)
        vfma.f32 \sums, q3, r12
    .endif
.endm
    push    {{r4, r5, lr}}
.if BLOCKS
    ldr     r5, [sp, #12]
    mov     r4, r0
.endif
.if OUTPUTS > 12
    vpush   {{d8-d9}}
.endif
.if OUTPUTS % 4
    movs    r5, #OUTPUTS % 4
    vctp.32 r5
.endif
9:  each    load
    dls     lr, r1
1:  ldr     r12, [r0], #4
.if RELU
    cmp     r12, #0
    ble     3f
.endif
2:  each    add_row
    le      lr, 1b
.if RELU
    b       4f
    @ Its bits are those of 0 or a negative number, or else of a negative NaN.
3:  cmn     r12, #0x800000
    bhi     2b
    adds    r2, #4 * OUTPUTS
    le      lr, 1b
.endif
4:  each    store
.if BLOCKS
    mov     r0, r4
    subs    r5, #1
    bne     9b
.endif
.if OUTPUTS > 12
    vpop    {{d8-d9}}
.endif
    pop     {{r4, r5, pc}}
.irp name, move, each, load, store, add_row
.purgem \name
.endr
