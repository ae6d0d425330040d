//! The arrays of views that a meshgrid takes. Sixteen views at once would outgrow a
//! microcontroller's stack, so a first pass checks them one by one and keeps the least that it
//! takes to make each again.

use core::mem::MaybeUninit;

use super::{Claims, Extent, In, Out, RawView, Refusal, Span, Unit, describe, peek};
use crate::view::Layout;
use crate::{Backend, Indexing, MAX_AXES, Number, Shape, Stack, ops, spec};

/// A checked view of up to `N` axes, less its shape.
#[derive(Clone, Copy)]
struct Saved<const N: usize> {
    /// The lowest element of its span.
    first: *mut u8,
    strides: [isize; N],
}

impl<const N: usize> Saved<N> {
    const NONE: Self = Self { first: core::ptr::null_mut(), strides: [0; N] };

    /// # Safety
    /// - The C contract.
    /// - No argument of this call has been borrowed yet.
    unsafe fn take<'a, E: Refusal, T, const MUTABLE: bool>(
        &mut self,
        raw: *const RawView<T, MUTABLE>,
        layout: &'a mut MaybeUninit<Layout>,
        claims: &mut Claims,
    ) -> Result<&'a Layout, E> {
        let (kind, extent) = ((Unit::of::<T>(), MUTABLE), &mut { Extent::NONE });
        // SAFETY: nothing is borrowed yet, and `describe` fills the layout.
        let layout = unsafe {
            describe::<E>(raw.cast(), kind, layout, extent, claims)?;
            layout.assume_init_ref()
        };
        self.first = extent.first;
        self.strides.iter_mut().zip(layout.strides()).for_each(|(slot, &stride)| *slot = stride);
        Ok(layout)
    }

    /// `shape` must be the view's.
    fn raw<T, const MUTABLE: bool>(&self, shape: &[usize]) -> RawView<T, MUTABLE> {
        let (mut len, mut offset) = (usize::from(!self.first.is_null()), 0);
        for (&count, &stride) in shape.iter().zip(&self.strides) {
            let reach = count.wrapping_sub(1).wrapping_mul(stride.unsigned_abs());
            (len, offset) = (len + reach, if stride < 0 { offset + reach } else { offset });
        }
        let (ndim, shape, strides) = (shape.len(), shape.as_ptr(), self.strides.as_ptr());
        RawView { data: self.first.cast(), len, offset, ndim, shape, strides }
    }
}

pub struct Grids {
    pub grid: Shape,
    inputs: [Saved<1>; MAX_AXES],
    outputs: [Saved<MAX_AXES>; MAX_AXES],
}

impl Grids {
    pub const NONE: Self = Self {
        grid: Shape::SCALAR,
        inputs: [Saved::NONE; MAX_AXES],
        outputs: [Saved::NONE; MAX_AXES],
    };

    /// Checks the inputs, and then lets `check_results` check the other arguments.
    ///
    /// # Safety
    /// - The C contract.
    /// - Nothing is borrowed yet.
    #[inline(never)]
    pub unsafe fn check<E: Refusal, N>(
        &mut self,
        count: usize,
        indexing: Indexing,
        inputs: In<N>,
        check_results: impl FnOnce(&mut Self, &mut MaybeUninit<Layout>, &mut Claims) -> Result<(), E>,
    ) -> Result<(), E> {
        self.grid = spec::meshgrid::blank_grid(count)?;
        let claims = &mut heapless::Vec::<Span, { 2 * MAX_AXES }>::new();
        let layout = &mut MaybeUninit::uninit();
        // SAFETY: `inputs` has `count` views, and none is kept.
        unsafe {
            let named = |refusal: E| refusal.renamed("", "inputs");
            let views = peek(inputs, count).map_err(|status| named(status.into()))?;
            for (which, (raw, saved)) in views.iter().zip(&mut self.inputs).enumerate() {
                let len =
                    spec::meshgrid::input_len(saved.take(raw, layout, claims).map_err(named)?)?;
                self.grid.set(indexing.axis(which, count), len);
            }
        }
        check_results(self, layout, claims)
    }

    /// # Safety
    /// - The views have passed their check, for elements of `N`.
    #[inline(always)]
    pub unsafe fn fill<E: Refusal, N: Number>(&self, indexing: Indexing) -> Result<(), E> {
        let count = self.grid.len();
        // SAFETY: each has its input and its output.
        (0..count).try_for_each(|which| unsafe {
            self.fill_one::<E, N>(which, indexing.axis(which, count))
        })
    }

    /// # Safety
    /// - The views have passed their check, for elements of `N`.
    /// - Input `which` runs along `axis`.
    #[inline(never)]
    unsafe fn fill_one<E: Refusal, N: Number>(&self, which: usize, axis: usize) -> Result<(), E> {
        let (which, len) = (which % MAX_AXES, self.grid.get(axis..=axis).unwrap_or(&[]));
        let input: In<N> = &self.inputs[which].raw(len);
        let out: Out<N> = &self.outputs[which].raw(&self.grid);
        borrow!(input, out);
        Ok(ops::meshgrid::fill_grid(Backend::detect(), input, axis, out)?)
    }

    /// # Safety
    /// - The C contract.
    /// - No argument of this call has been borrowed yet.
    /// - `outputs` has a view for each input.
    #[inline(always)]
    pub unsafe fn take_outputs<E: Refusal, N>(
        &mut self,
        outputs: Out<N>,
        layout: &mut MaybeUninit<Layout>,
        claims: &mut Claims,
    ) -> Result<(), E> {
        // SAFETY: nothing is borrowed yet.
        unsafe {
            for (raw, saved) in peek(outputs, self.grid.len())?.iter().zip(&mut self.outputs) {
                saved
                    .take::<E, N, true>(raw, layout, claims)?
                    .check_shape("outputs", &self.grid)?;
            }
        }
        Ok(())
    }

    /// Makes an output of each grid of `out`.
    ///
    /// # Safety
    /// - The C contract.
    /// - No argument of this call has been borrowed yet.
    #[inline(always)]
    pub unsafe fn take_stacked<E: Refusal, N>(
        &mut self,
        (out, stack): (Out<N>, Stack),
        layout: &mut MaybeUninit<Layout>,
        claims: &mut Claims,
    ) -> Result<(), E> {
        // SAFETY: nothing is borrowed yet.
        let stacked = unsafe { self.outputs[0].take::<E, N, true>(out, layout, claims) }?;
        stacked.check_shape("out", &stack.applied_to(self.grid)?)?;
        let mut grid = self.outputs[0];
        let (count, step) = stacked.axis(stack.axis(self.grid.len()))?;
        let step = step.wrapping_mul(size_of::<N>() as isize);
        grid.first = grid.first.wrapping_offset(step.min(0).wrapping_mul(1 - count as isize));
        let strides = stacked.strides().iter().skip(usize::from(stack == Stack::First));
        grid.strides.iter_mut().zip(strides).for_each(|(slot, &stride)| *slot = stride);
        for saved in &mut self.outputs {
            *saved = grid;
            grid.first = grid.first.wrapping_offset(step);
        }
        Ok(())
    }
}
