/* Sequences for the cycle model. Each line has its cycles, counted from the model's table, and
 * scripts/cycles compares their sums with what it measures between the marks. */
    .syntax unified
    .thumb
    .text
    .global main
    .thumb_func
mark:
    bx lr
    .thumb_func
main:
    push {r4-r7, lr}
    sub sp, #68
    mov r4, sp
    bl mark
    bl mark
    bl mark
    ldr r0, [r4]                @ 2
    ldrb r1, [r4, #4]           @ 1, after a load
    vldr s0, [r4]               @ 1, likewise
    str r0, [r4]                @ 1
    vldr s1, [r4]               @ 2
    vstr s0, [r4]               @ 2
    ldrd r0, r1, [r4]           @ 3
    vldr d1, [r4]               @ 3
    ldr r0, [r4]                @ 2, after a pair
    vstr d1, [r4]               @ 3
    bl mark
    bl mark
    ldm r4, {r0-r3}             @ 5
    vldm r4, {s0-s7}            @ 9
    vstm r4, {d0-d2}            @ 7
    push {r0, r1, ip}           @ 4
    pop {r0, r1, ip}            @ 4
    vpush {d8}                  @ 3
    vpop {d8}                   @ 3
    bl mark
    bl mark
    vmul.f32 s0, s1, s2         @ 1
    vadd.f32 s3, s0, s3         @ 2, waiting for s0
    vmul.f32 s0, s1, s2         @ 1
    vmul.f32 s0, s1, s2         @ 1, as it only writes s0
    vmla.f32 s0, s1, s2         @ 4, waiting for its addend
    vfma.f32 s4, s1, s2         @ 3
    vstr s4, [r4]               @ 3, waiting for s4
    vdiv.f32 s5, s1, s2         @ 14
    vmov r0, s5                 @ 2, waiting for s5
    vsqrt.f32 s6, s1            @ 14
    vmov r0, r1, d0             @ 2
    udiv r0, r4, r4             @ 7
    bl mark
    bl mark
    movs r0, #3                 @ 1
1:  subs r0, #1                 @ 3, in three trips
    bne 1b                      @ 7, taken twice
    b 2f                        @ 3
    nop
2:  cbnz r0, 3f                 @ 1, not taken
    nop                         @ 1
3:  bl mark
    movs r0, #0
    add sp, #68
    pop {r4-r7, pc}
