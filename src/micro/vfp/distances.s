@ The squared distances from the query at r1 to r3 points, four at a time, written from r0 on. The first
@ is at r2, they are r12 bytes apart, and each has lr coordinates. Past the last it reads that one again.
@
@ r4 to r7   the four points, whose sums are s12 to s15
@ r8, r9     the query, and the coordinates that are left

@ Leaves in \x the square of its difference from \query, for each pair.
.macro square_gaps x0, query0, x1, query1, x2, query2, x3, query3
    vsub.f32 \x0, \query0, \x0
    vsub.f32 \x1, \query1, \x1
    vsub.f32 \x2, \query2, \x2
    vsub.f32 \x3, \query3, \x3
.irp x, \x0, \x1, \x2, \x3
    vmul.f32 \x, \x, \x
.endr
.endm

.macro add_points first, second, first_sum, second_sum
    vldmia \first!, {s4-s7}
    vldmia \second!, {s8-s11}
    square_gaps s4, s0, s5, s1, s6, s2, s7, s3
    square_gaps s8, s0, s9, s1, s10, s2, s11, s3
    add_in_turns \first_sum, \second_sum, s4, s8, s5, s9, s6, s10, s7, s11
.endm

    push {r4-r9}
1:  mov r4, r2
    add r2, r2, r12, lsl #2
    cmp r3, #2
    it cc
    movcc r12, #0
    add r5, r4, r12
    it ls
    movls r12, #0
    add r6, r5, r12
    cmp r3, #4
    it cc
    movcc r12, #0
    add r7, r6, r12
    mov r8, #0
    vmov d6, r8, r8
    vmov d7, r8, r8
    mov r8, r1
    subs r9, lr, #4
    bcc 3f

2:  vldmia r8!, {s0-s3}
    add_points r4, r5, s12, s13
    add_points r6, r7, s14, s15
    subs r9, #4
    bcs 2b

3:  adds r9, #4
    bne 5f
4:  vstmia r0!, {s12-s15}
    subs r3, #4
    bhi 1b
    b 6f

5:  vldmia r8!, {s0}
    vldmia r4!, {s4}
    vldmia r5!, {s5}
    vldmia r6!, {s6}
    vldmia r7!, {s7}
    square_gaps s4, s0, s5, s0, s6, s0, s7, s0
    add_in_turns s12, s13, s4, s5
    add_in_turns s14, s15, s6, s7
    subs r9, #1
    bne 5b
    b 4b
6:  pop {r4-r9}

.irp name, square_gaps, add_points, add_in_turns
.purgem \name
.endr
