@ The dot products of the four lines at r0 to r3 with the one at r4, over r5 terms, stored at r10.
@ Terms are r8 bytes apart in the four, and r9 in the other. With BURSTS, adjoining ones go eight at
@ a time, and r4 starts eight terms even if r9 is 0.

    mov r12, #0
    vmov d0, r12, r12
    vmov d1, r12, r12

.if BURSTS
@ Adds to two sums in turns, so that no instruction waits for the one before.
.macro add_lines first, second, first_sum, second_sum
    vldmia \first!, {s4-s11}
    vldmia \second!, {s12-s19}
    add_terms \first_sum, \second_sum, s4, s12, s20, s5, s13, s21, s6, s14, s22, s7, s15, s23
    add_terms \first_sum, \second_sum, s8, s16, s24, s9, s17, s25, s10, s18, s26, s11, s19, s27
.endm

.macro add_terms first_sum, second_sum, a, b, x, others:vararg
    vmul.f32 \a, \a, \x
    vmul.f32 \b, \b, \x
    vadd.f32 \first_sum, \first_sum, \a
    vadd.f32 \second_sum, \second_sum, \b
.ifnb \others
    add_terms \first_sum, \second_sum, \others
.endif
.endm

    cmp r8, #4
    bne 2f
    cmp r9, #4
    bhi 2f
    lsrs r12, r5, #3
    beq 2f
1:  vldmia r4, {s20-s27}
    add r4, r4, r9, lsl #3
    add_lines r0, r1, s0, s1
    add_lines r2, r3, s2, s3
    subs r12, #1
    bne 1b
    and r5, #7
.purgem add_lines
.purgem add_terms
.endif

2:  cmp r5, #0
    beq 4f
3:  vldr s8, [r4]
    vldr s4, [r0]
    vldr s5, [r1]
    vldr s6, [r2]
    vldr s7, [r3]
    add r4, r9
.irp line, r0, r1, r2, r3
    add \line, r8
.endr
.irp term, s4, s5, s6, s7
    vmul.f32 \term, \term, s8
.endr
    vadd.f32 s0, s0, s4
    vadd.f32 s1, s1, s5
    vadd.f32 s2, s2, s6
    vadd.f32 s3, s3, s7
    subs r5, #1
    bne 3b
4:  vstmia r10, {s0-s3}
