//! An owned array in any layout. Its buffer is exactly its span, so that a sanitizer or a guard
//! page sees the first stray access.

use kernlet::{View, ViewMut};

use super::{Element, Palette, Source, shapes};

#[derive(Clone, Debug)]
pub struct Tensor<T> {
    pub data: Vec<T>,
    pub shape: Vec<usize>,
    pub strides: Vec<isize>,
    pub offset: usize,
}

impl<T: Element> Tensor<T> {
    /// Row-major, and full of canaries.
    pub fn blank(shape: &[usize]) -> Self {
        let inner_first: Vec<_> = (0..shape.len()).rev().collect();
        Self::laid_out(shape, &inner_first, |_| (1, 0))
    }

    pub fn new(shape: &[usize], values: &[T]) -> Self {
        Self::blank(shape).holding(values)
    }

    pub fn drawn(source: &mut Source, shape: &[usize], palette: Palette) -> Self {
        Self::blank(shape).filled(source, palette)
    }

    /// Canaries in a layout that may have gaps, and axes that are reordered or run backwards.
    pub fn output(source: &mut Source, shape: &[usize]) -> Self {
        Self::arbitrary(source, shape, &[1, 1, 1, 1, -1, 2, -2])
    }

    /// As [`Tensor::output`], now and then with a shape that is slightly off.
    pub fn output_around(source: &mut Source, shape: &[usize]) -> Self {
        let shape = shapes::around(source, shape);
        Self::output(source, &shape)
    }

    /// As [`Tensor::output`], with values, and with axes that may repeat one element.
    pub fn input(source: &mut Source, shape: &[usize], palette: Palette) -> Self {
        Self::arbitrary(source, shape, &[1, 1, 1, 1, -1, 2, 0, 0]).filled(source, palette)
    }

    fn arbitrary(source: &mut Source, shape: &[usize], steps: &[isize]) -> Self {
        let mut order: Vec<_> = (0..shape.len()).rev().collect();
        match source.below(8) {
            0..=3 => Self::blank(shape),
            4 => Self::laid_out(shape, &order, |_| (1, source.below(3))),
            5 => {
                order.reverse();
                Self::laid_out(shape, &order, |_| (1, source.below(2)))
            }
            kind => {
                if kind == 7 {
                    order = source.permutation(shape.len());
                }
                Self::laid_out(shape, &order, |_| (source.pick(steps), source.below(2)))
            }
        }
    }

    /// `spacing` gives each axis its step, and the padding after it.
    pub fn laid_out(
        shape: &[usize],
        inner_first: &[usize],
        mut spacing: impl FnMut(usize) -> (isize, usize),
    ) -> Self {
        let mut strides = vec![0; shape.len()];
        if shape.contains(&0) {
            return Self { data: Vec::new(), shape: shape.to_vec(), strides, offset: 0 };
        }
        let (mut unit, mut offset, mut span) = (1, 0, 1);
        for &axis in inner_first {
            let (step, padding) = spacing(axis);
            strides[axis] = step * unit as isize;
            let reach = (shape[axis] - 1) * strides[axis].unsigned_abs();
            offset += if step < 0 { reach } else { 0 };
            span += reach;
            unit = span + padding;
        }
        Self { data: vec![T::CANARY; span], shape: shape.to_vec(), strides, offset }
    }

    pub fn filled(mut self, source: &mut Source, palette: Palette) -> Self {
        for position in self.positions() {
            self.data[position] = T::draw(source, palette);
        }
        self
    }

    pub fn holding(mut self, values: &[T]) -> Self {
        assert_eq!(values.len(), self.len());
        for (position, &value) in self.positions().into_iter().zip(values) {
            self.data[position] = value;
        }
        self
    }

    /// The same layout, with `change` applied to everything in the buffer.
    pub fn map<U>(&self, change: impl Fn(T) -> U) -> Tensor<U> {
        let data = self.data.iter().copied().map(change).collect();
        Tensor {
            data,
            shape: self.shape.clone(),
            strides: self.strides.clone(),
            offset: self.offset,
        }
    }

    pub fn transposed(&self) -> Self {
        let mut turned = self.clone();
        turned.shape.reverse();
        turned.strides.reverse();
        turned
    }

    /// What a failure message needs.
    pub fn layout(&self) -> (Vec<usize>, Vec<isize>) {
        (self.shape.clone(), self.strides.clone())
    }

    pub fn magnitudes(&self) -> Tensor<f64> {
        self.map(|value| value.wide().abs())
    }

    pub fn len(&self) -> usize {
        if self.shape.contains(&0) { 0 } else { self.shape.iter().product() }
    }

    /// Where each element lies, in row-major order.
    pub fn positions(&self) -> Vec<usize> {
        if self.len() == 0 {
            return Vec::new();
        }
        let mut positions = vec![self.offset];
        for (&len, &stride) in self.shape.iter().zip(&self.strides) {
            let mut inner = Vec::with_capacity(positions.len() * len);
            for start in positions {
                inner.extend((0..len as isize).map(|at| start.wrapping_add_signed(at * stride)));
            }
            positions = inner;
        }
        positions
    }

    pub fn values(&self) -> Vec<T> {
        self.positions().into_iter().map(|position| self.data[position]).collect()
    }

    pub fn view(&self) -> View<'_, T> {
        View::with_strides(&self.data, &self.shape, &self.strides, self.offset).unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::with_strides(&mut self.data, &self.shape, &self.strides, self.offset).unwrap()
    }
}
