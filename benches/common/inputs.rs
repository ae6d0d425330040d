//! Seeded arrays and graphs.

use std::ops::{Deref, DerefMut};

use kernlet::{Graph, View, ViewMut};
use rand_core::Rng;
use rand_pcg::Pcg32;

/// A row-major array that starts on a cache line, as a framework's tensors do.
pub struct Array<T> {
    buffer: Vec<T>,
    start: usize,
    pub shape: Vec<usize>,
}

impl<T: Copy + Default> Array<T> {
    pub fn zeros(shape: &[usize]) -> Self {
        let mut buffer = vec![T::default(); shape.iter().product::<usize>() + 64];
        let start = buffer.as_ptr().align_offset(64);
        buffer.truncate(buffer.len() - 64 + start);
        Self { buffer, start, shape: shape.to_vec() }
    }

    pub fn from_words(shape: &[usize], convert: impl Fn(u32) -> T) -> Self {
        let (mut array, mut words) = (Self::zeros(shape), Pcg32::new(shape.len() as u64, 7));
        array.fill_with(|| convert(words.next_u32()));
        array
    }

    /// Uniform on [-1, 1].
    pub fn random(shape: &[usize]) -> Self
    where
        T: From<f32>,
    {
        Self::from_words(shape, |word| T::from(word as i32 as f32 / i32::MAX as f32))
    }

    pub fn view(&self) -> View<'_, T> {
        View::new(self, &self.shape).unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(&mut self.buffer[self.start..], &self.shape).unwrap()
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.buffer[self.start..]
    }
}

impl<T> DerefMut for Array<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..]
    }
}

/// An edge list, and the graph made from it.
pub struct Edges {
    pub src: Vec<u32>,
    pub dst: Vec<u32>,
    pub graph: Graph<'static>,
}

impl Edges {
    pub fn new(nodes: usize, src: Vec<u32>, dst: Vec<u32>) -> Self {
        let storage = vec![0; Graph::storage_len(nodes, src.len())].leak();
        Self { graph: Graph::from_coo(nodes, nodes, &src, &dst, storage).unwrap(), src, dst }
    }

    pub fn random(nodes: usize, edges: usize) -> Self {
        let mut words = Pcg32::new(1, 1);
        let mut ends = || (0..edges).map(|_| words.next_u32() % nodes as u32).collect();
        Self::new(nodes, ends(), ends())
    }
}
