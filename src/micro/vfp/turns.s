@ Adds each pair of terms to two sums in turns, so that no instruction waits for the one before.
@ The file that uses it purges it.
.macro add_in_turns first_sum, second_sum, a, b, others:vararg
    vadd.f32 \first_sum, \first_sum, \a
    vadd.f32 \second_sum, \second_sum, \b
.ifnb \others
    add_in_turns \first_sum, \second_sum, \others
.endif
.endm
