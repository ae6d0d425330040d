@ Takes `FewEdges`. q0 and q1 hold the sums of eight columns each, q4 the multiplier and q5 the shift.
@ r0, r1: indptr and its last end. r2: the next source. r3, r4: x and its step. r5, r6: the output and
@ its step. r12: the last position. r9: minus the zero point of x. r10: that of the output.
.macro results sums, at
    vmullb.s16 q2, \sums, q4
    vmullt.s16 q3, \sums, q4
    vrshl.s32 q2, q2, q5
    vrshl.s32 q3, q3, q5
    vqmovnb.s32 \sums, q2
    vqmovnt.s32 \sums, q3
    vqadd.s16 \sums, \sums, r10
    vqmovnb.s16 \sums, \sums
    vstrb.16 \sums, [r5, #\at]
.endm
    push    {r4-r10, lr}
    vpush   {d8-d11}
    ldm     r0, {r0-r10}
    vdup.16 q4, r7
    rsb     r8, r8, #0
    vdup.32 q5, r8
    rsb     r9, r9, #0
    ldr     r12, [r0]
    add     r2, r2, r12, lsl #2
1:  ldr     r8, [r0, #4]!
    sub     lr, r8, r12
    mov     r12, r8
    mul     r8, lr, r9
    vdup.16 q0, r8
    vdup.16 q1, r8
    wls     lr, lr, 3f
2:  ldr     r7, [r2], #4
    mla     r7, r7, r4, r3
    vldrb.s16 q2, [r7]
    vadd.i16 q0, q0, q2
    vldrb.s16 q3, [r7, #8]
    vadd.i16 q1, q1, q3
    le      lr, 2b
3:  results q0, 0
    results q1, 8
    add     r5, r6
    cmp     r0, r1
    bne     1b
    vpop    {d8-d11}
    pop     {r4-r10, pc}
.purgem results
