@ Takes `FewEdges`. r4 to r11 hold a node's sums as halves: for each word of a row, the even bytes and
@ then the odd ones. r0: its sources. r1: their end. r2, r3: x and its step.
.macro add_word at, even, odd
    ldr     lr, [r12, #\at]
    sxtab16 \even, \even, lr
    sxtab16 \odd, \odd, lr, ror #8
.endm
@ r0: the multiplier. r1: the offset. r2: the shift. r3: the output.
.macro result at, half, sums
    smla\half\()b r12, \sums, r0, r1
    asr     r12, r12, r2
    ssat    r12, #8, r12
    strb    r12, [r3, #\at]
.endm
.macro results at, even, odd
    result  \at, b, \even
    result  \at + 1, b, \odd
    result  \at + 2, t, \even
    result  \at + 3, t, \odd
.endm
@ The stack: 0 the multiplier, 4 this node's offset, 8 the shift, 12 the output; 16 indptr, 20 sources,
@ 24 x and its step; 32 the offset without edges, 36 what each takes off; 40 the output's step and
@ 44 the last end.
    push    {r4-r11, lr}
    ldm     r0, {r0-r10}
    push    {r1}
    push    {r6}
    mul     r9, r9, r7
    add     r10, r10, r10
    add     r10, #1
    sub     r1, r8, #1
    lsl     r1, r10, r1
    push    {r1, r9}
    push    {r0, r2-r4}
    push    {r5}
    push    {r7-r9}
    str     r8, [sp, #8]
1:  add     r12, sp, #16
    ldm     r12, {r0-r5}
    ldm     r0, {r6, r7}
    adds    r0, #4
    str     r0, [r12]
    subs    r0, r7, r6
    mls     r4, r0, r5, r4
    str     r4, [sp, #4]
    add     r0, r1, r6, lsl #2
    add     r1, r1, r7, lsl #2
    adr     r12, 4f
    ldm     r12, {r4-r11}
    beq     3f
2:  ldr     r12, [r0], #4
    mla     r12, r12, r3, r2
    add_word 0, r4, r5
    add_word 4, r6, r7
    add_word 8, r8, r9
    add_word 12, r10, r11
    cmp     r0, r1
    bne     2b
3:  ldm     sp, {r0-r3}
    results 0, r4, r5
    results 4, r6, r7
    results 8, r8, r9
    results 12, r10, r11
    ldrd    r4, r5, [sp, #40]
    add     r3, r4
    str     r3, [sp, #12]
    ldr     r0, [sp, #16]
    cmp     r0, r5
    bne     1b
    add     sp, #48
    pop     {r4-r11, pc}
    .balign 4
4:  .space  32
.purgem add_word
.purgem result
.purgem results
