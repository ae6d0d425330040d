//! Descriptors of every kind, judged in 128-bit arithmetic, and the views derived from them.

use kernlet::{View, ViewMut};

use super::{Outcome, Source, Tensor, shapes};

/// A descriptor as the caller gave it.
#[derive(Clone, Debug)]
pub struct Descriptor {
    pub shape: Vec<usize>,
    pub strides: Vec<isize>,
    pub offset: usize,
}

impl Descriptor {
    /// Now and then changes one number, by a little or to the edge of the integers.
    pub fn spoil(&mut self, source: &mut Source) {
        let change = |source: &mut Source, old: usize| match source.below(5) {
            0 => old.wrapping_add(1),
            1 => old.wrapping_sub(1),
            2 => 0,
            3 => source.near_limit(),
            _ => source.near_limit().wrapping_neg(),
        };
        let axis = source.below(self.shape.len().max(1));
        match (source.below(3), self.shape.get_mut(axis), self.strides.get_mut(axis)) {
            (0, Some(len), _) => *len = change(source, *len),
            (1, _, Some(stride)) => *stride = change(source, *stride as usize) as isize,
            _ => self.offset = change(source, self.offset),
        }
    }

    pub fn count(&self) -> u128 {
        self.shape.iter().fold(1, |count, &len| count.saturating_mul(len as u128))
    }

    /// The lowest to past the highest element, if the descriptor fits a buffer of `len`.
    pub fn span(&self, len: usize) -> Option<std::ops::Range<usize>> {
        if self.shape.len() > 8 || self.shape.len() != self.strides.len() {
            return None;
        }
        match self.count() {
            0 => return Some(0..0),
            count if count > isize::MAX as u128 => return None,
            _ => {}
        }
        let reaches = self
            .shape
            .iter()
            .zip(&self.strides)
            .map(|(&len, &stride)| (len as i128 - 1) * stride as i128);
        let low = self.offset as i128 + reaches.clone().filter(|&reach| reach < 0).sum::<i128>();
        let high = self.offset as i128 + reaches.filter(|&reach| reach > 0).sum::<i128>();
        (low >= 0 && high < len as i128).then(|| low as usize..high as usize + 1)
    }

    /// The rule for mutable views, by sorting. The descriptor must have a span.
    pub fn is_distinct(&self) -> bool {
        let axes = self.strides.iter().map(|stride| stride.unsigned_abs()).zip(&self.shape);
        let mut axes: Vec<_> = axes.filter(|&(_, &len)| len > 1).collect();
        axes.sort_unstable();
        let grow = |reach, (stride, len): (usize, &usize)| {
            (stride > reach).then(|| reach + stride * (len - 1))
        };
        self.count() == 0 || axes.into_iter().try_fold(0, grow).is_some()
    }

    fn position(&self, index: &[usize]) -> u32 {
        let steps =
            index.iter().zip(&self.strides).map(|(&at, &stride)| at as i128 * stride as i128);
        (self.offset as i128 + steps.sum::<i128>()) as u32
    }

    /// Each element of `view` must hold its own position.
    fn assert_describes(&self, source: &mut Source, view: View<u32>) {
        assert_eq!((view.shape(), view.len() as u128), (&self.shape[..], self.count()));
        assert_eq!(view.is_empty(), self.count() == 0);
        assert_eq!(view.get(&self.shape).is_some(), self.shape.is_empty());
        for _ in 0..if view.is_empty() { 0 } else { 8 } {
            let index: Vec<_> = self.shape.iter().map(|&len| source.noise_below(len)).collect();
            assert_eq!(view.get(&index), Some(&self.position(&index)), "{self:?} at {index:?}");
        }
    }

    /// The same change to the descriptor and to the view. `None` if it must be refused.
    fn derive<'a>(&mut self, source: &mut Source, view: View<'a, u32>) -> Option<View<'a, u32>> {
        let ndim = self.shape.len();
        let axis = if source.one_in(16) { ndim } else { source.below(ndim.max(1)) };
        let len = self.shape.get(axis).copied();
        let mut within = || source.below(len.unwrap_or(0).min(300) + 2);
        let (start, end) = (within(), within());
        let advance = |old: &mut Self, by: usize| {
            old.offset = old.offset.wrapping_add(by.wrapping_mul(old.strides[axis] as usize));
        };
        let (derived, is_valid) = match source.below(6) {
            0 => {
                self.shape.reverse();
                self.strides.reverse();
                (Ok(view.transpose()), true)
            }
            1 => (
                view.swap_axes(0, axis),
                len.map(|_| (self.shape.swap(0, axis), self.strides.swap(0, axis))).is_some(),
            ),
            2 => {
                let fits = len.filter(|&len| start <= end && end <= len);
                let cut = fits.map(|_| (advance(self, start), self.shape[axis] = end - start));
                (view.slice(axis, start..end), cut.is_some())
            }
            3 => {
                let fits = len.filter(|&len| start < len);
                let cut = fits.map(|_| {
                    (advance(self, start), self.shape.remove(axis), self.strides.remove(axis))
                });
                (view.select(axis, start), cut.is_some())
            }
            4 => {
                let turned = len.map(|len| {
                    advance(self, len.saturating_sub(1));
                    self.strides[axis] = self.strides[axis].wrapping_neg();
                });
                (view.flip(axis), turned.is_some())
            }
            _ => {
                let grown = self.shape.iter().map(|&len| if len == 1 { start } else { len });
                let target = shapes::with_rows(end, &grown.collect::<Vec<_>>());
                let kept = self
                    .shape
                    .iter()
                    .zip(&self.strides)
                    .map(|(&len, &stride)| if len == 1 { 0 } else { stride });
                (self.strides, self.shape) = ([0].into_iter().chain(kept).collect(), target);
                (view.broadcast_to(&self.shape), ndim < 8 && self.count() <= isize::MAX as u128)
            }
        };
        assert_eq!(derived.is_ok(), is_valid, "{self:?}: {derived:?}");
        derived.ok()
    }
}

/// The parts must hold the whole's elements, and be refused just where their spans meet.
fn check_split(source: &mut Source, model: &Descriptor, data: &mut [u32]) {
    let axis = source.below(model.shape.len() + 1);
    let len = model.shape.get(axis).copied();
    let index = source.below(len.unwrap_or(0).min(300) + 2);
    let parts = len.filter(|&len| index <= len).map(|len| {
        let (mut first, mut second) = (model.clone(), model.clone());
        (first.shape[axis], second.shape[axis]) = (index, len - index);
        second.offset = model.offset.wrapping_add(index.wrapping_mul(model.strides[axis] as usize));
        [first, second]
    });
    let parts = parts.filter(|parts| {
        let [a, b] = parts.each_ref().map(|part| part.span(data.len()).unwrap());
        a.end <= b.start || b.end <= a.start
    });
    let whole = ViewMut::with_strides(data, &model.shape, &model.strides, model.offset).unwrap();
    let split = whole.split_at(axis, index);
    assert_eq!(split.is_ok(), parts.is_some(), "{model:?} at {index} of {axis}: {split:?}");
    if let (Ok((first, second)), Some([a, b])) = (split, parts) {
        a.assert_describes(source, first.as_view());
        b.assert_describes(source, second.as_view());
    }
}

pub fn check(source: &mut Source) -> Outcome {
    let shape = shapes::shape(source, 9, 200);
    let Tensor { data, shape, strides, offset } =
        Tensor::<u32>::input(source, &shape, super::Palette::Bits);
    // Each element holds its own position.
    let mut data: Vec<u32> = (0..data.len() as u32).collect();
    let mut model = Descriptor { shape, strides, offset };
    for _ in 0..source.pick(&[0, 0, 0, 0, 0, 1, 1, 3]) {
        model.spoil(source);
    }
    if source.one_in(32) {
        model.strides.push(1);
    }
    let fits = model.span(data.len()).is_some();
    let mutable = ViewMut::with_strides(&mut data, &model.shape, &model.strides, model.offset);
    assert_eq!(mutable.is_ok(), fits && model.is_distinct(), "{model:?}: {mutable:?}");
    if mutable.is_ok() {
        check_split(source, &model, &mut data);
    }
    let is_whole = model.shape.len() <= 8 && model.count() == data.len() as u128;
    assert_eq!(View::new(&data, &model.shape).is_ok(), is_whole, "{model:?}");
    let view = View::with_strides(&data, &model.shape, &model.strides, model.offset);
    assert_eq!(view.is_ok(), fits, "{model:?}: {view:?}");

    let Ok(mut view) = view else { return Outcome::Refused };
    let outcome = Outcome::of_work(view.len());
    for _ in 0..4 {
        model.assert_describes(source, view);
        let Some(derived) = model.derive(source, view) else { break };
        view = derived;
    }
    outcome
}
