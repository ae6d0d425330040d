//! Coordinate grids. Sixteen views at once would outgrow a microcontroller's stack, so a first
//! pass checks them one by one and keeps the least that it takes to make each again.

use core::mem::MaybeUninit;

use super::argument::borrow;
use super::claims::{Claims, Span, Unit, claim_array, peek};
use super::view::{Extent, In, Out, RawShape, RawView, describe};
use super::{Result, enums};
use crate::ops::meshgrid as grids;
use crate::view::Layout;
use crate::{Backend, Float, Indexing, MAX_AXES, Number, Shape, Stack};

/// A checked view of up to `N` axes, less its shape.
#[derive(Clone, Copy)]
struct Saved<const N: usize> {
    extent: Extent,
    offset: usize,
    strides: [isize; N],
}

impl<const N: usize> Saved<N> {
    const NONE: Self = Self { extent: Extent::NONE, offset: 0, strides: [0; N] };

    /// # Safety
    /// As for [`describe`].
    unsafe fn take<'a, T, const MUTABLE: bool>(
        &mut self,
        raw: *const RawView<T, MUTABLE>,
        layout: &'a mut MaybeUninit<Layout>,
        claims: &mut Claims,
    ) -> Result<&'a Layout> {
        // SAFETY: the caller's contract, and `describe` fills the layout.
        let layout = unsafe {
            describe(raw.cast(), (Unit::of::<T>(), MUTABLE), layout, &mut self.extent, claims)?;
            layout.assume_init_ref()
        };
        self.offset = layout.offset();
        self.strides.iter_mut().zip(layout.strides()).for_each(|(slot, &stride)| *slot = stride);
        Ok(layout)
    }

    /// `shape` must have at most `N` axes.
    fn raw<T, const MUTABLE: bool>(&self, shape: &[usize]) -> RawView<T, MUTABLE> {
        let Self { extent: Extent { first, len }, offset, ref strides } = *self;
        let (ndim, shape) = (shape.len(), shape.as_ptr());
        RawView { data: first.cast(), len, offset, ndim, shape, strides: strides.as_ptr() }
    }
}

struct Plan {
    grid: Shape,
    inputs: [Saved<1>; MAX_AXES],
    outputs: [Saved<MAX_AXES>; MAX_AXES],
}

impl Plan {
    const NONE: Self = Self {
        grid: Shape::SCALAR,
        inputs: [Saved::NONE; MAX_AXES],
        outputs: [Saved::NONE; MAX_AXES],
    };

    /// Checks the inputs, and then lets `check_results` check the other arguments.
    ///
    /// # Safety
    /// The module's contract.
    #[inline(never)]
    unsafe fn check<N>(
        &mut self,
        count: usize,
        indexing: Indexing,
        inputs: In<N>,
        check_results: impl FnOnce(&mut Self, &mut MaybeUninit<Layout>, &mut Claims) -> Result,
    ) -> Result {
        self.grid = grids::blank_grid(count)?;
        let claims = &mut heapless::Vec::<Span, { 2 * MAX_AXES }>::new();
        let layout = &mut MaybeUninit::uninit();
        // SAFETY: the caller's contract, and nothing is borrowed yet.
        unsafe {
            for (which, (raw, saved)) in
                peek(inputs, count)?.iter().zip(&mut self.inputs).enumerate()
            {
                let len = grids::input_len(saved.take(raw, layout, claims)?)?;
                self.grid.set(indexing.axis(which, count), len);
            }
        }
        check_results(self, layout, claims)
    }

    /// # Safety
    /// The plan must have passed its check, for elements of `N`.
    #[inline(always)]
    unsafe fn run<N: Number>(&self, indexing: Indexing) -> Result {
        let count = self.grid.len();
        for (which, (input, out)) in self.inputs.iter().zip(&self.outputs).take(count).enumerate() {
            let axis = indexing.axis(which, count);
            let len = self.grid.get(axis..=axis).unwrap_or(&[]);
            // SAFETY: these are the views that were checked.
            unsafe { fill_grid::<N>(&input.raw(len), axis, &out.raw(&self.grid)) }?;
        }
        Ok(())
    }

    /// Makes an output of each grid of the first one, whose layout is `stacked`.
    fn unstack(&mut self, stack: Stack, stacked: &Layout) -> Result {
        stacked.check_shape("out", &stack.applied_to(self.grid)?)?;
        let mut grid = self.outputs[0];
        let (_, step) = stacked.axis(stack.axis(self.grid.len()))?;
        let strides = stacked.strides().iter().skip(usize::from(stack == Stack::First));
        grid.strides.iter_mut().zip(strides).for_each(|(slot, &stride)| *slot = stride);
        for saved in &mut self.outputs {
            *saved = grid;
            grid.offset = grid.offset.wrapping_add_signed(step);
        }
        Ok(())
    }
}

#[inline(never)]
unsafe fn fill_grid<N: Number>(input: In<N>, axis: usize, out: Out<N>) -> Result {
    borrow!(input, out);
    grids::fill_grid(Backend::detect(), input, axis, out);
    Ok(())
}

pub unsafe fn meshgrid<N: Number>(
    count: usize,
    indexing: i32,
    inputs: In<N>,
    outputs: Out<N>,
) -> Result {
    let (indexing, plan) = (enums::indexing(indexing)?, &mut { Plan::NONE });
    // SAFETY: the module's contract, and nothing is borrowed until the plan runs.
    unsafe {
        plan.check(count, indexing, inputs, |plan, layout, claims| {
            peek(outputs, count)?.iter().zip(&mut plan.outputs).try_for_each(|(raw, saved)| {
                Ok(saved.take(raw, layout, claims)?.check_shape("outputs", &plan.grid)?)
            })
        })?;
        plan.run::<N>(indexing)
    }
}

pub unsafe fn meshgrid_stacked<N: Number>(
    count: usize,
    indexing: i32,
    stack: i32,
    inputs: In<N>,
    out: Out<N>,
) -> Result {
    let (indexing, stack) = (enums::indexing(indexing)?, enums::stack(stack)?);
    let plan = &mut { Plan::NONE };
    // SAFETY: as in `meshgrid`.
    unsafe {
        plan.check(count, indexing, inputs, |plan, layout, claims| {
            let stacked = plan.outputs[0].take(out, layout, claims)?;
            plan.unstack(stack, stacked)
        })?;
        plan.run::<N>(indexing)
    }
}

unsafe fn write_shape<N>(
    count: usize,
    indexing: i32,
    stack: Option<Stack>,
    inputs: In<N>,
    to: *mut RawShape,
) -> Result {
    // SAFETY: the module's contract, and the one write has been claimed.
    unsafe {
        { Plan::NONE }.check(count, enums::indexing(indexing)?, inputs, |plan, _, claims| {
            claim_array(claims, to.addr(), 1, Unit::of::<RawShape>(), true)?;
            let shape = stack.map_or(Ok(plan.grid), |stack| stack.applied_to(plan.grid))?;
            to.write(RawShape::new(&shape)?);
            Ok(())
        })
    }
}

pub unsafe fn meshgrid_shape<N>(
    count: usize,
    indexing: i32,
    inputs: In<N>,
    shape: *mut RawShape,
) -> Result {
    // SAFETY: the module's contract.
    unsafe { write_shape(count, indexing, None, inputs, shape) }
}

pub unsafe fn meshgrid_stacked_shape<N>(
    count: usize,
    indexing: i32,
    stack: i32,
    inputs: In<N>,
    shape: *mut RawShape,
) -> Result {
    // SAFETY: the module's contract.
    unsafe { write_shape(count, indexing, Some(enums::stack(stack)?), inputs, shape) }
}

pub unsafe fn meshgrid_backward<T: Float>(
    which: usize,
    indexing: i32,
    grad_grid: In<T>,
    grad_input: Out<T>,
) -> Result {
    let indexing = enums::indexing(indexing)?;
    borrow!(grad_grid, grad_input);
    let axis = grids::check_backward(which, indexing, grad_grid.layout(), grad_input.layout())?;
    T::sum_except(Backend::detect(), grad_grid, axis, grad_input);
    Ok(())
}
