@ The gradient of a softmax at r0, from its results at r1 and their gradient at r2, for groups that follow
@ each other. The first starts at position r3, and their ends are the words from r12 up to lr.
@
@ r4, r5     the results and their gradient, in the first pass
@ r6, r7     the group's length, and its bursts that are left
@ s16        the sum of their products

@ Runs `pass` on eight members at a time, and then on four, two and one. A short group takes no loop.
.macro each_member pass
    lsrs r7, r6, #3
    beq 2f
1:  \pass s0-s7, s8-s15, s0, s8, s1, s9, s2, s10, s3, s11, s4, s12, s5, s13, s6, s14, s7, s15
    subs r7, #1
    bne 1b
2:  lsls r7, r6, #30
    bcc 3f
    \pass s0-s3, s8-s11, s0, s8, s1, s9, s2, s10, s3, s11
3:  bpl 4f
    \pass s0-s1, s8-s9, s0, s8, s1, s9
4:  lsls r7, r6, #31
    beq 5f
    \pass s0, s8, s0, s8
5:
.endm

@ A product is added after the next one is made, so that no instruction waits.
.macro add_products before, y, grad, others:vararg
.ifnb \y
    vmul.f32 \y, \y, \grad
.endif
.ifnb \before
    vadd.f32 s16, s16, \before
.endif
.ifnb \y
    add_products \y, \others
.endif
.endm

@ Likewise, a difference is multiplied after the next one is taken.
.macro scale_differences before, difference, y, grad, others:vararg
.ifnb \y
    vsub.f32 \grad, \grad, s16
.endif
.ifnb \before
    vmul.f32 \before, \before, \difference
.endif
.ifnb \y
    scale_differences \y, \grad, \others
.endif
.endm

.macro sum ys, grads, each:vararg
    vldmia r4!, {\ys}
    vldmia r5!, {\grads}
    add_products , \each
.endm

.macro write ys, grads, each:vararg
    vldmia r1!, {\ys}
    vldmia r2!, {\grads}
    scale_differences , , \each
    vstmia r0!, {\ys}
.endm

    push {r4-r7}
    vpush {d8}
6:  ldr r7, [r12], #4
    subs r6, r7, r3
    mov r3, r7
    movs r4, #0
    vmov s16, r4
    mov r4, r1
    mov r5, r2
    each_member sum
    each_member write
    cmp r12, lr
    bne 6b
    vpop {d8}
    pop {r4-r7}

.irp name, each_member, add_products, scale_differences, sum, write
.purgem \name
.endr
