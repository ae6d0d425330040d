@ Takes a `Band`. Sixteen columns at a time, and then four under a predicate.
@ r0, r1: a and its step. r2, r3: b and its step. r4: the depth. r5: old. r7: c. r9: the columns left.
    push    {r4-r11, lr}
    vpush   {d8-d9}
    ldm     r0, {r0-r9}
1:  vmov.i32 q0, #0
    mov     r10, r0
    mov     r11, r2
    cmp     r9, #16
    blo     5f
    vmov.i32 q1, #0
    vmov.i32 q2, #0
    vmov.i32 q3, #0
    cbz     r5, 2f
.irp sums, q0, q1, q2, q3
    vldrw.u32 \sums, [r5], #16
.endr
2:  wls     lr, r4, 4f
3:  ldr     r12, [r10]
    add     r10, r1
    vldrw.u32 q4, [r11]
    vfma.f32 q0, q4, r12
    vldrw.u32 q4, [r11, #16]
    vfma.f32 q1, q4, r12
    vldrw.u32 q4, [r11, #32]
    vfma.f32 q2, q4, r12
    vldrw.u32 q4, [r11, #48]
    vfma.f32 q3, q4, r12
    add     r11, r3
    le      lr, 3b
4:
.irp sums, q0, q1, q2, q3
    vstrw.32 \sums, [r7], #16
.endr
    adds    r2, #64
    subs    r9, #16
    b       9f
5:  vctp.32 r9
    cbz     r5, 6f
    vpst
    vldrwt.u32 q0, [r5], #16
6:  wls     lr, r4, 8f
7:  ldr     r12, [r10]
    add     r10, r1
    vpst
    vldrwt.u32 q4, [r11]
    vfma.f32 q0, q4, r12
    add     r11, r3
    le      lr, 7b
8:  vpst
    vstrwt.32 q0, [r7], #16
    adds    r2, #16
    subs    r9, #4
9:  bgt     1b
    vpop    {d8-d9}
    pop     {r4-r11, pc}
