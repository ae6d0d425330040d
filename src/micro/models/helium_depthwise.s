@ r0: x. r1: the starts. r2: weights. r3: y. The shape is on the stack.
@ A block's sums are q0 and q1. r4: the taps. r5: the blocks that are left. r6: the next start. r7: a
@ row. r8: a block's shifts. r12: the greatest result, counted from the least half.
.macro half sum, at
    .if BYTES == 4
        vldrw.u32 q2, [r7, #16 * \at]
        vldrw.u32 q3, [r2], #16
        vfma.f32 \sum, q2, q3
    .else
        vldrh.s32 q2, [r7, #8 * \at]
        vldrh.s32 q3, [r2], #8
        vmul.i32 q2, q2, q3
        vadd.i32 \sum, \sum, q2
    .endif
.endm
.macro result sum
    .if BYTES == 4
        vstrw.32 \sum, [r3], #16
    .else
        vldrw.u32 q2, [r8], #16
        vneg.s32 q2, q2
        vshl.s32 \sum, \sum, q2
        .if RELU
            vmov.i32 q2, #0
            vmax.s32 \sum, \sum, q2
        .endif
        vstrh.32 \sum, [r3], #8
        mov r7, #1 << 15
        vadd.i32 \sum, \sum, r7
        vmaxv.u32 r12, \sum
    .endif
.endm
    push    {{r4-r8, lr}}
    ldr     r4, [sp, #24]
    lsrs    r5, r4, #19
    uxth    r4, r4
    mov     r12, #0
1:  vldrw.u32 q0, [r2], #16
    vldrw.u32 q1, [r2], #16
.if BYTES == 2
    mov     r8, r2
    adds    r2, #32
.endif
    mov     r6, r1
    dls     lr, r4
2:  ldr     r7, [r6], #4
    add     r7, r0, r7, lsl #BYTES / 2
    half    q0, 0
    half    q1, 1
    le      lr, 2b
    result  q0
    result  q1
    adds    r0, #8 * BYTES
    subs    r5, #1
    bne     1b
    mov     r0, r12
    pop     {{r4-r8, pc}}
.purgem half
.purgem result
