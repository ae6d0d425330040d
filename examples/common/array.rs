//! An owned, row-major array.

use kernlet::{View, ViewMut};

const FILLED: &str = "an array fills its shape";

pub struct Array<T> {
    pub shape: Vec<usize>,
    pub data: Vec<T>,
}

impl<T> Array<T> {
    pub fn view(&self) -> View<'_, T> {
        View::new(&self.data, &self.shape).expect(FILLED)
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(&mut self.data, &self.shape).expect(FILLED)
    }

    /// As a matrix, with the axes after the first joined.
    pub fn rows(&self) -> View<'_, T> {
        View::new(&self.data, &self.matrix_shape()).expect(FILLED)
    }

    pub fn rows_mut(&mut self) -> ViewMut<'_, T> {
        let shape = self.matrix_shape();
        ViewMut::new(&mut self.data, &shape).expect(FILLED)
    }

    fn matrix_shape(&self) -> [usize; 2] {
        [self.shape[0], self.shape[1..].iter().product()]
    }
}

impl Array<f32> {
    pub fn zeros(shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), data: vec![0.0; shape.iter().product()] }
    }

    /// The greatest difference between two arrays of one shape, or NaN if there is one.
    pub fn distance(&self, other: &Self) -> f32 {
        let differences = self.data.iter().zip(&other.data).map(|(a, b)| (a - b).abs());
        differences.max_by(f32::total_cmp).unwrap_or(0.0)
    }
}
