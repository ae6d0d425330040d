//! The compact tier's masks and lists of indices, against their definitions.

use kernlet::{Backend, Error, Logic, compact};

use super::compact::{lens, matrix, rows, rows_mut};
use super::compare::assert_same;
use super::edges::spoil;
use super::{Outcome, Palette, Source, Tensor, shapes};

type Run<'a> = &'a dyn Fn(Backend, &mut Tensor<f32>) -> Result<(), Error>;

/// Without `expected`, the call must be refused.
fn floats(out: &Tensor<f32>, expected: Option<Vec<f32>>, run: Run) -> Outcome {
    let wanted = expected.as_ref().map_or(out.clone(), |values| out.clone().holding(values));
    for backend in Backend::available() {
        let mut actual = out.clone();
        assert_eq!(run(backend, &mut actual).is_ok(), expected.is_some());
        assert_same(&actual, &wanted, backend);
    }
    expected.map_or(Outcome::Refused, |values| Outcome::of_work(values.len()))
}

fn integers(
    len: usize,
    expected: Option<Vec<u32>>,
    run: impl Fn(&mut [u32]) -> Result<(), Error>,
) -> Outcome {
    let mut actual = vec![77; len];
    assert_eq!(run(&mut actual).is_ok(), expected.is_some());
    assert_eq!(actual, expected.clone().unwrap_or(vec![77; len]));
    expected.map_or(Outcome::Refused, |values| Outcome::of_work(values.len()))
}

pub fn check(source: &mut Source) -> Outcome {
    let (palette, shape) = (Palette::any(source), [0; 2].map(|_| shapes::length(source, 40)));
    let (x, count) = (matrix(source, shape, true, palette), source.between(0, 20));
    let ([len, width], values, kind) = (lens(&x), x.values(), source.below(8));
    let bound = if kind == 1 { width } else { len };
    let mut index: Vec<_> = (0..count).map(|_| source.below(bound.max(1)) as u32).collect();
    spoil(source, &mut index);
    let count = index.len();
    let fits = index.iter().all(|&at| (at as usize) < bound);
    assert_eq!(compact::check_indices(&index, bound).is_ok(), fits);
    let at = |row: usize, column: usize| values[row * width + column];
    match kind {
        0 => {
            use Logic::*;
            let (op, out) = (
                source.pick(&[Equal, NotEqual, Less, AtMost, Mask]),
                matrix(source, shape, true, palette),
            );
            let apply = |(lhs, &rhs): (f32, &f32)| match op {
                Equal => f32::from(lhs == rhs),
                NotEqual => f32::from(lhs != rhs),
                Less => f32::from(lhs < rhs),
                AtMost => f32::from(lhs <= rhs),
                _ if rhs == 0.0 => 0.0,
                _ => lhs,
            };
            let is_valid = (0..2).all(|axis| [1, out.shape[axis]].contains(&x.shape[axis]));
            let expected = is_valid.then(|| {
                let places = (0..out.len()).map(|at| (at / out.shape[1], at % out.shape[1]));
                let rhs: Vec<_> =
                    places.map(|(row, column)| at(row % len, column % width)).collect();
                out.values().into_iter().zip(&rhs).map(apply).collect()
            });
            floats(&out, expected, &|on, out| {
                compact::logic(on, op, None, Some(rows(&x)), rows_mut(out))
            })
        }
        1 => {
            let out = matrix(source, [len, count], true, palette);
            let picks =
                (0..len).flat_map(|row| index.iter().map(move |&column| at(row, column as usize)));
            let expected = (fits && lens(&out) == [len, count]).then(|| picks.collect());
            floats(&out, expected, &|_, out| {
                compact::gather_columns(rows(&x), &index, rows_mut(out))
            })
        }
        2 | 3 => {
            let (new, sums) = (matrix(source, [count, width], true, palette), kind == 3);
            let expected = (fits && lens(&new) == [count, width]).then(|| {
                let mut results = values.clone();
                for (k, value) in new.values().into_iter().enumerate() {
                    let result = &mut results[index[k / width] as usize * width + k % width];
                    *result = if sums { *result + value } else { value };
                }
                results
            });
            floats(&x, expected, &|on, out| match sums {
                true => compact::scatter(
                    on,
                    kernlet::Reduce::Sum,
                    rows(&new),
                    &index,
                    None,
                    rows_mut(out),
                ),
                false => compact::put(on, rows(&new), &index, rows_mut(out)),
            })
        }
        4 => {
            let wide: Vec<_> =
                (0..shape[0] * shape[1]).map(|k| (k as u32).wrapping_mul(0x0765_4321)).collect();
            let expected = (wide.len() == x.len())
                .then(|| wide.iter().map(|&k| f64::from(k) as f32).collect());
            floats(&x, expected, &|_, out| compact::from_indices(&wide, rows_mut(out)))
        }
        5 => {
            let whole = |x: &f32| {
                u32::try_from(if x.is_nan() { -1 } else { *x as i64 }).unwrap_or(u32::MAX)
            };
            let expected =
                (shape[0] * shape[1] == x.len()).then(|| values.iter().map(whole).collect());
            integers(shape[0] * shape[1], expected, |out| compact::to_indices(rows(&x), out))
        }
        6 => {
            let list: Vec<_> = (0..len as u32).map(|k| !k).collect();
            let expected = fits.then(|| index.iter().map(|&k| !k).collect());
            integers(count, expected, |out| compact::gather_indices(&list, &index, out))
        }
        _ => {
            let counted =
                (width > 0).then(|| (len..len + count).map(|k| (k / width) as u32).collect());
            integers(count, counted, |out| compact::count_up(len, width, out));
            let mut kept: Vec<_> =
                (0..x.len() as u32).filter(|&k| values[k as usize] != 0.0).collect();
            let (found, room) = (kept.len(), shape[0] * shape[1]);
            kept.resize(room, 77);
            integers(room, (room >= x.len()).then_some(kept), |out| {
                compact::nonzero(&values, out).map(|len| assert_eq!(len, found))
            })
        }
    }
}
