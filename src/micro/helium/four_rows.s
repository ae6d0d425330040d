@ Takes a `Band`, in r0. Four columns at a time, under a predicate for those that are left. q0 to q3
@ are the rows' sums. r1 to r4: rows of a. r5, r6: b and its step. r7: the columns done, in bytes.
.macro products pointer, sums
    ldrd    r8, r9, [\pointer], #8
    vfma.f32 \sums, q4, r8
    vfma.f32 \sums, q5, r9
.endm
.macro product pointer, sums
    ldr     r8, [\pointer]
    vfma.f32 \sums, q4, r8
.endm
@ The four rows of the line at `at` in the band, as r1 to r4.
.macro rows at, column
    ldrd    r1, r8, [r0, #\at]
.if \column
    add     r1, r7
.endif
    add     r2, r1, r8
    add     r3, r2, r8
    add     r4, r3, r8
.endm
    push    {r4-r11, lr}
    vpush   {d8-d11}
    movs    r7, #0
    ldr     r10, [r0, #36]
    ldr     r11, [r0, #16]
1:  vctp.32 r10
    ldr     r1, [r0, #20]
    cbnz    r1, 2f
    vmov.i32 q0, #0
    vmov.i32 q1, #0
    vmov.i32 q2, #0
    vmov.i32 q3, #0
    b       3f
2:  rows    20, 1
    vpstttt
    vldrwt.u32 q0, [r1]
    vldrwt.u32 q1, [r2]
    vldrwt.u32 q2, [r3]
    vldrwt.u32 q3, [r4]
3:  rows    0, 0
    ldrd    r5, r6, [r0, #8]
    add     r5, r7
    lsr     lr, r11, #1
    wls     lr, lr, 5f
4:  add     r12, r5, r6
    vpstt
    vldrwt.u32 q4, [r5]
    vldrwt.u32 q5, [r12]
    add     r5, r12, r6
    products r1, q0
    products r2, q1
    products r3, q2
    products r4, q3
    le      lr, 4b
5:  lsls    r8, r11, #31
    beq     6f
    vpst
    vldrwt.u32 q4, [r5]
    product r1, q0
    product r2, q1
    product r3, q2
    product r4, q3
6:  rows    28, 1
    vpstttt
    vstrwt.32 q0, [r1]
    vstrwt.32 q1, [r2]
    vstrwt.32 q2, [r3]
    vstrwt.32 q3, [r4]
    adds    r7, #16
    subs    r10, #4
    bgt     1b
    vpop    {d8-d11}
    pop     {r4-r11, pc}
.purgem products
.purgem product
.purgem rows
