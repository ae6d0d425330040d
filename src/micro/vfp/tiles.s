@ A strip of four rows of C = alpha A B + beta old, in tiles of four columns. A tile's sums stay in
@ s16 to s31, a row after another. r0 points at a Strip. With GENERAL, A and B have any steps.
@ Without it their rows are contiguous, and both scales are 1.

@ Adds \a times each of four factors to its sum. No instruction waits for the one before.
.macro add_products a, b0, b1, b2, b3, c0, c1, c2, c3
    vmul.f32 s12, \a, \b0
    vmul.f32 s13, \a, \b1
    vmul.f32 s14, \a, \b2
    vmul.f32 s15, \a, \b3
    vadd.f32 \c0, \c0, s12
    vadd.f32 \c1, \c1, s13
    vadd.f32 \c2, \c2, s14
    vadd.f32 \c3, \c3, s15
.endm

.macro add_row a, sums:vararg
    add_products \a, s8, s9, s10, s11, \sums
.endm

.macro add_column b, sums:vararg
    vldmia \b!, {s8-s9}
    add_products s8, s0, s2, s4, s6, \sums
    add_products s9, s1, s3, s5, s7, \sums
.endm

.macro add_rows a0, a1, a2, a3
    add_row \a0, s16, s17, s18, s19
    add_row \a1, s20, s21, s22, s23
    add_row \a2, s24, s25, s26, s27
    add_row \a3, s28, s29, s30, s31
.endm

.macro add_old c0, c1, c2, c3
    vldmia r2, {s8-s11}
    add r2, r3
.if GENERAL
    add_row s1, \c0, \c1, \c2, \c3
.else
    vadd.f32 \c0, \c0, s8
    vadd.f32 \c1, \c1, s9
    vadd.f32 \c2, \c2, s10
    vadd.f32 \c3, \c3, s11
.endif
.endm

    push {r4-r11}
    vpush {d8-d15}
    movs r1, #0                     @ the tile's first column
1:  movs r2, #0
.irp pair, d8, d9, d10, d11, d12, d13, d14, d15
    vmov \pair, r2, r2
.endr
    mov r12, r0
    ldmia r12!, {r2, r5, r6, r7, lr}    @ a and its row step, b and its row step, depth
    adds r3, r2, r5                 @ r2 to r5: the rows of A
    adds r4, r3, r5
    adds r5, r4, r5

.if GENERAL
    ldr r11, [r0, #44]
    mla r8, r1, r11, r6             @ r8 to r11: the columns of B
    add r9, r8, r11
    add r10, r9, r11
    add r11, r10, r11
    ldr r6, [r0, #40]
    cmp r6, #4
    it eq
    cmpeq r7, #4
    bne 2f
    b 6f
5:  vldmia r2!, {s0-s1}             @ where the terms of both adjoin, two at a time
    vldmia r3!, {s2-s3}
    vldmia r4!, {s4-s5}
    vldmia r5!, {s6-s7}
    add_column r8, s16, s20, s24, s28
    add_column r9, s17, s21, s25, s29
    add_column r10, s18, s22, s26, s30
    add_column r11, s19, s23, s27, s31
6:  subs lr, #2
    bcs 5b
    adds lr, #2
    beq 7f
2:  vldr s0, [r2]
    vldr s1, [r3]
    vldr s2, [r4]
    vldr s3, [r5]
    vldr s8, [r8]
    vldr s9, [r9]
    vldr s10, [r10]
    vldr s11, [r11]
.irp row, r2, r3, r4, r5
    add \row, r6
.endr
.irp column, r8, r9, r10, r11
    add \column, r7
.endr
    add_rows s0, s1, s2, s3
    subs lr, #1
    bne 2b
7:  vldr d0, [r0, #48]              @ alpha and beta
.irp sum, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    vmul.f32 s\sum, s\sum, s0
.endr

.else
    add r6, r6, r1, lsl #2
    lsrs lr, lr, #1                 @ two terms a trip; an odd first one joins halfway
    bcc 2f
    vldmia r2!, {s1}
    vldmia r3!, {s3}
    vldmia r4!, {s5}
    vldmia r5!, {s7}
    add lr, #1
    b 3f
2:  vldmia r2!, {s0-s1}
    vldmia r3!, {s2-s3}
    vldmia r4!, {s4-s5}
    vldmia r5!, {s6-s7}
    vldmia r6, {s8-s11}
    add r6, r7
    add_rows s0, s2, s4, s6
3:  vldmia r6, {s8-s11}
    add r6, r7
    add_rows s1, s3, s5, s7
    subs lr, #1
    bne 2b
.endif

    ldmia r12, {r2-r6}              @ old or null and its row step, c and its row step, columns
    cmp r2, #0
    beq 4f
    add r2, r2, r1, lsl #2
    add_old s16, s17, s18, s19
    add_old s20, s21, s22, s23
    add_old s24, s25, s26, s27
    add_old s28, s29, s30, s31
4:  add r4, r4, r1, lsl #2
    vstmia r4, {s16-s19}
    add r4, r5
    vstmia r4, {s20-s23}
    add r4, r5
    vstmia r4, {s24-s27}
    add r4, r5
    vstmia r4, {s28-s31}
    adds r1, #4
    cmp r1, r6
    bne 1b
    vpop {d8-d15}
    pop {r4-r11}

.irp name, add_products, add_row, add_column, add_rows, add_old
.purgem \name
.endr
