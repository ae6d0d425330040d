@ y = alpha A x + beta old, four rows at a time. r0 points at a DotRows. Past the last row it reads that
@ row again. With BURSTS, terms that adjoin go eight at a time, if x adjoins too or repeats 1.
@
@ r0 to r3   the rows of A, whose terms are r8 bytes apart
@ r4         x, whose terms are r9 bytes apart
@ r5, r6     the terms and the rows that are left
@ r7, lr     y and old, or null for none
@ s0 to s3   the sums

.macro add_lines first, second, first_sum, second_sum
    vldmia \first!, {s4-s11}
    vldmia \second!, {s12-s19}
    add_terms \first_sum, \second_sum, s4, s12, s20, s5, s13, s21, s6, s14, s22, s7, s15, s23
    add_terms \first_sum, \second_sum, s8, s16, s24, s9, s17, s25, s10, s18, s26, s11, s19, s27
.endm

.macro add_terms first_sum, second_sum, a, b, x, others:vararg
    vmul.f32 \a, \a, \x
    vmul.f32 \b, \b, \x
    add_in_turns \first_sum, \second_sum, \a, \b
.ifnb \others
    add_terms \first_sum, \second_sum, \others
.endif
.endm

.macro sum_lines first, second, first_sum, second_sum
    vldmia \first!, {s4-s11}
    vldmia \second!, {s12-s19}
    add_in_turns \first_sum, \second_sum, s4, s12, s5, s13, s6, s14, s7, s15, s8, s16, s9, s17, s10, s18, s11, s19
.endm

    push {r4-r11}
.if BURSTS
    vpush {d8-d13}
.endif
    mov r11, r0
    ldmia r11!, {r6, r7, r8, r9, r10, lr}   @ r10 is the next row of A

1:  ldmia r11, {r4, r5, r12}        @ x, the terms, and the bytes to the next row
    mov r0, r10
    add r10, r10, r12, lsl #2
    cmp r6, #2
    it cc
    movcc r12, #0
    add r1, r0, r12
    it ls
    movls r12, #0
    add r2, r1, r12
    cmp r6, #4
    it cc
    movcc r12, #0
    add r3, r2, r12
    mov r12, #0
    vmov d0, r12, r12
    vmov d1, r12, r12

.if BURSTS
    cmp r8, #4
    bne 3f
    lsrs r12, r5, #3
    beq 3f
    cmp r9, #4
    beq 2f
    cmp r9, #0
    bne 4f
    ldr r12, [r4]
    cmp r12, #0x3f800000
    bne 4f
    lsrs r12, r5, #3
8:  sum_lines r0, r1, s0, s1
    sum_lines r2, r3, s2, s3
    subs r12, #1
    bne 8b
    b 9f
2:  vldmia r4!, {s20-s27}
    add_lines r0, r1, s0, s1
    add_lines r2, r3, s2, s3
    subs r12, #1
    bne 2b
9:  and r5, #7
.endif

3:  cmp r5, #0
    beq 5f
4:  vldr s8, [r4]
    vldr s4, [r0]
    vldr s5, [r1]
    vldr s6, [r2]
    vldr s7, [r3]
    add r4, r9
.irp row, r0, r1, r2, r3
    add \row, r8
.endr
.irp term, s4, s5, s6, s7
    vmul.f32 \term, \term, s8
.endr
    vadd.f32 s0, s0, s4
    vadd.f32 s1, s1, s5
    vadd.f32 s2, s2, s6
    vadd.f32 s3, s3, s7
    subs r5, #1
    bne 4b

5:  ldr r0, [r11, #12]              @ the steps of y and old, alpha and beta
    ldr r1, [r11, #16]
    vldr s4, [r11, #20]
    vldr s5, [r11, #24]
.irp sum, s0, s1, s2, s3
    vmul.f32 \sum, \sum, s4
.endr
    cmp r6, #4
    bcc 11f
    cmp r0, #4
    bne 11f
    cmp lr, #0
    beq 10f
    cmp r1, #4
    bne 11f
    vldmia lr!, {s6-s9}
    vmla.f32 s0, s6, s5
    vmla.f32 s1, s7, s5
    vmla.f32 s2, s8, s5
    vmla.f32 s3, s9, s5
10: vstmia r7!, {s0-s3}             @ four neighbours
    subs r6, #4
    bne 1b
    b 6f

11: movs r2, #4                     @ or one result after another
12: cmp lr, #0
    beq 7f
    vldr s6, [lr]
    add lr, r1
    vmla.f32 s0, s6, s5
7:  subs r6, #1
    vstr s0, [r7]
    add r7, r0
    beq 6f
    vmov.f32 s0, s1
    vmov.f32 s1, s2
    vmov.f32 s2, s3
    subs r2, #1
    bne 12b
    b 1b

6:
.if BURSTS
    vpop {d8-d13}
.endif
    pop {r4-r11}

.irp name, add_lines, add_terms, sum_lines, add_in_turns
.purgem \name
.endr
