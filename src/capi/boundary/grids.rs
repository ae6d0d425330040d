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
    extent: Extent,
    offset: usize,
    strides: [isize; N],
}

impl<const N: usize> Saved<N> {
    const NONE: Self = Self { extent: Extent::NONE, offset: 0, strides: [0; N] };

    /// # Safety
    /// - As for [`describe`].
    unsafe fn take<'a, E: Refusal, T, const MUTABLE: bool>(
        &mut self,
        raw: *const RawView<T, MUTABLE>,
        layout: &'a mut MaybeUninit<Layout>,
        claims: &mut Claims,
    ) -> Result<&'a Layout, E> {
        let kind = (Unit::of::<T>(), MUTABLE);
        // SAFETY: nothing is borrowed yet, and `describe` fills the layout.
        let layout = unsafe {
            describe::<E>(raw.cast(), kind, layout, &mut self.extent, claims)?;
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
        for (which, (input, out)) in self.inputs.iter().zip(&self.outputs).take(count).enumerate() {
            let axis = indexing.axis(which, count);
            let len = self.grid.get(axis..=axis).unwrap_or(&[]);
            // SAFETY: these are the views that were checked.
            unsafe { fill_grid::<E, N>(&input.raw(len), axis, &out.raw(&self.grid)) }?;
        }
        Ok(())
    }

    /// # Safety
    /// - As for [`describe`], of an array with a view for each input.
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
    /// - As for [`describe`].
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

/// # Safety
/// - The C contract.
#[inline(never)]
unsafe fn fill_grid<E: Refusal, N: Number>(
    input: In<N>,
    axis: usize,
    out: Out<N>,
) -> Result<(), E> {
    borrow!(input, out);
    ops::meshgrid::fill_grid(Backend::detect(), input, axis, out)?;
    Ok(())
}
