//! Reading, writing and summing elements by their full index.

use crate::{Float, MAX_AXES, Shape, View, ViewMut};

/// Calls `visit` with every index of `shape`, in row-major order.
pub fn for_each_index(shape: &[usize], mut visit: impl FnMut(&[usize])) {
    if shape.contains(&0) {
        return;
    }
    let index = &mut [0; MAX_AXES][..shape.len()];
    loop {
        visit(index);
        let Some(axis) = (0..shape.len()).rfind(|&axis| index[axis] + 1 < shape[axis]) else {
            return;
        };
        index[axis] += 1;
        index[axis + 1..].fill(0);
    }
}

/// Sets each element of `out` to `value(index)`, in row-major order.
pub fn tabulate<T>(out: &mut ViewMut<T>, mut value: impl FnMut(&[usize]) -> T) {
    let layout = *out.layout();
    for_each_index(layout.shape(), |index| set(out, index, value(index)));
}

/// Sets each element of `out` to `value(index, old)`, in row-major order.
pub fn update<T: Copy>(out: &mut ViewMut<T>, mut value: impl FnMut(&[usize], T) -> T) {
    let layout = *out.layout();
    for_each_index(layout.shape(), |index| {
        let old = get(&out.as_view(), index);
        set(out, index, value(index, old));
    });
}

/// Kahan's summation, whose error does not grow with the number of terms.
#[derive(Clone, Copy)]
pub struct Sum<T> {
    pub total: T,
    lost: T,
}

impl<T: Float> Sum<T> {
    pub const ZERO: Self = Self { total: T::ZERO, lost: T::ZERO };

    pub fn plus(self, term: T) -> Self {
        let term = term + self.lost;
        let total = self.total + term;
        let lost = term - (total - self.total);
        Self { total, lost: if lost.is_finite() { lost } else { T::ZERO } }
    }
}

pub fn sum<T: Float>(terms: impl Iterator<Item = T>) -> T {
    terms.fold(Sum::ZERO, Sum::plus).total
}

/// `alpha · product + beta · old`, where a factor of 0 leaves out what it scales.
pub fn scaled<T: Float>([alpha, beta]: [T; 2], product: impl FnOnce() -> T, old: T) -> T {
    match (alpha == T::ZERO, beta == T::ZERO) {
        (true, true) => T::ZERO,
        (true, false) => beta * old,
        (false, true) => alpha * product(),
        (false, false) => alpha * product() + beta * old,
    }
}

/// `index` with `axis` set to `to`.
#[inline]
pub fn moved(index: &[usize], axis: usize, to: usize) -> Shape {
    let mut moved = Shape::SCALAR;
    index.iter().try_for_each(|&at| moved.push(at)).expect("an index is no longer than a shape");
    moved.set(axis, to);
    moved
}

pub fn get<T: Copy>(view: &View<T>, index: &[usize]) -> T {
    at(view, distance(index, view.layout().strides()))
}

/// How far `index` lies from the first element. It meets `strides` at the right, and axes of
/// length 1 have stride 0, so a view broadcasts to any larger index.
#[inline]
pub fn distance(index: &[usize], strides: &[isize]) -> isize {
    let index = &index[index.len() - strides.len()..];
    index
        .iter()
        .zip(strides)
        .fold(0, |sum, (&at, &stride)| sum.wrapping_add(stride.wrapping_mul(at as isize)))
}

pub fn at<T: Copy>(view: &View<T>, distance: isize) -> T {
    view.buffer()[view.layout().offset().wrapping_add_signed(distance)]
}

pub fn set<T>(view: &mut ViewMut<T>, index: &[usize], value: T) {
    let position =
        view.layout().offset().wrapping_add_signed(distance(index, view.layout().strides()));
    view.buffer()[position] = value;
}

/// The element of `row` that broadcasts to the result's `feature` index.
pub fn read<T: Copy>(view: &View<T>, row: u32, feature: &[usize]) -> T {
    let strides = view.layout().strides();
    at(view, row as isize * strides[0] + distance(feature, &strides[1..]))
}
