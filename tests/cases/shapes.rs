//! Shapes to try, and NumPy's broadcasting rule restated without the library.

use super::Source;

/// An axis that is usually short, sometimes a few registers long, and rarely empty.
pub fn length(source: &mut Source, most: usize) -> usize {
    match source.below(32) {
        16 => 0,
        0..=19 => source.between(1, most.min(8)),
        _ => source.between(1, most.min(300)),
    }
}

/// Up to `most_axes` axes and about `most_elements` elements.
pub fn shape(source: &mut Source, most_axes: usize, most_elements: usize) -> Vec<usize> {
    let ndim = source.pick(&[1, 1, 2, 2, 3, 0, 4, most_axes]).min(most_axes);
    let mut room = most_elements;
    let mut shape: Vec<_> = (0..ndim)
        .map(|_| {
            let len = length(source, room.max(1));
            room /= len.max(1);
            len
        })
        .collect();
    shape.reverse();
    shape
}

/// A shape that broadcasts to `full`.
pub fn narrowed(source: &mut Source, full: &[usize]) -> Vec<usize> {
    let dropped = if source.one_in(4) { source.below(full.len() + 1) } else { 0 };
    full[dropped..].iter().map(|&len| if source.one_in(4) { 1 } else { len }).collect()
}

/// Now and then changes a length, or adds or drops an axis. The result may still be valid.
pub fn spoil(source: &mut Source, mut shape: Vec<usize>) -> Vec<usize> {
    if source.one_in(24) {
        let axis = source.below(shape.len() + 1);
        match source.below(3) {
            0 if axis < shape.len() => shape[axis] += 1,
            1 if axis < shape.len() => shape[axis] = shape[axis].saturating_sub(1),
            2 if axis < shape.len() => drop(shape.remove(axis)),
            _ if shape.len() < 8 => shape.insert(axis, 1),
            _ => {}
        }
    }
    shape
}

pub fn with_rows(rows: usize, features: &[usize]) -> Vec<usize> {
    [&[rows], features].concat()
}

/// The axes after the first, if that has `rows` rows.
pub fn features(shape: &[usize], rows: usize) -> Option<&[usize]> {
    shape.strip_prefix(&[rows])
}

pub fn broadcast(lhs: &[usize], rhs: &[usize]) -> Option<Vec<usize>> {
    let ndim = lhs.len().max(rhs.len());
    let padded = |shape: &[usize]| [vec![1; ndim - shape.len()], shape.to_vec()].concat();
    let joined = |pair| match pair {
        (1, len) | (len, 1) => Some(len),
        (lhs, rhs) => (lhs == rhs).then_some(lhs),
    };
    padded(lhs).into_iter().zip(padded(rhs)).map(joined).collect()
}

/// A shape that is usually `shape`.
pub fn around(source: &mut Source, shape: &[usize]) -> Vec<usize> {
    spoil(source, shape.to_vec())
}

/// Usually one of the axes of `shape`.
pub fn axis(source: &mut Source, shape: &[usize]) -> usize {
    if source.one_in(24) { shape.len() } else { source.below(shape.len().max(1)) }
}
