//! Ranks by comparing every pair of values.

use core::cmp::Ordering;

use super::elements::{for_each_index, get, moved, set, tabulate};
use crate::spec::rank::{check_channels, check_lanes, check_series};
use crate::{Direction, Error, Float, NanRank, Number, RankMethod, RankOptions, View, ViewMut};

fn compare<X: Number>(a: X, b: X, direction: Direction, nan: NanRank) -> Ordering {
    match a.partial_cmp(&b) {
        Some(order) if direction == Direction::Descending => order.reverse(),
        Some(order) => order,
        None if nan == NanRank::Top => b.is_missing().cmp(&a.is_missing()),
        None => a.is_missing().cmp(&b.is_missing()),
    }
}

/// The definition of [`rank`](crate::rank). It takes quadratic time, and cubic for dense ranks.
pub fn rank<X: Number, T: Float>(
    x: View<X>,
    axis: usize,
    options: RankOptions,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    check_lanes(x.layout(), axis, out.layout(), usize::MAX)?;
    let RankOptions { method, nan, direction, pct } = options;
    tabulate(&mut out, |index| {
        let value = |at| get(&x, &moved(index, axis, at));
        let order = |a, b| compare(value(a), value(b), direction, nan);
        let is_ranked = |at: usize| nan != NanRank::Keep || !value(at).is_missing();
        let is_counted = |&at: &usize| {
            is_ranked(at)
                && (method != RankMethod::Dense
                    || (0..at).all(|earlier| order(earlier, at).is_ne()))
        };
        let own = index[axis];
        if !is_ranked(own) {
            return T::NAN;
        }
        let (mut less, mut equal, mut equal_before, mut total) = (0, 0, 0, 0);
        for at in (0..x.shape()[axis]).filter(is_counted) {
            let order = order(at, own);
            less += usize::from(order.is_lt());
            equal += usize::from(order.is_eq());
            equal_before += usize::from(order.is_eq() && at < own);
            total += 1;
        }
        let rank = match method {
            RankMethod::Average => T::from_count(2 * less + equal + 1) * T::HALF,
            RankMethod::Min | RankMethod::Dense => T::from_count(less + 1),
            RankMethod::Max => T::from_count(less + equal),
            RankMethod::First => T::from_count(less + equal_before + 1),
        };
        if pct { rank / T::from_count(total) } else { rank }
    });
    Ok(())
}

/// The definition of [`argsort`](crate::argsort).
pub fn argsort<X: Number>(
    x: View<X>,
    axis: usize,
    direction: Direction,
    mut out: ViewMut<u32>,
) -> Result<(), Error> {
    check_lanes(x.layout(), axis, out.layout(), usize::MAX)?;
    for_each_index(x.shape(), |index| {
        let precedes = |&at: &usize| {
            let order = compare(
                get(&x, &moved(index, axis, at)),
                get(&x, index),
                direction,
                NanRank::Bottom,
            );
            order.then(at.cmp(&index[axis])).is_lt()
        };
        let position = (0..x.shape()[axis]).filter(precedes).count();
        set(&mut out, &moved(index, axis, position), index[axis] as u32);
    });
    Ok(())
}

/// The definition of [`spearman`](crate::spearman), computed in `f64`.
pub fn spearman<X: Number>(x: View<X>, y: View<X>) -> Result<f64, Error> {
    check_series(x.layout(), y.layout(), usize::MAX)?;
    let complete =
        || (0..x.len()).filter(|&at| !get(&x, &[at]).is_missing() && !get(&y, &[at]).is_missing());
    // How many values are less, minus how many are greater: twice the rank's distance from the mean.
    let deviation = |series: &View<X>, own: usize| {
        let side = |at| {
            get(series, &[own]).partial_cmp(&get(series, &[at])).map_or(0, |order| order as i64)
        };
        complete().map(side).sum::<i64>() as f64
    };
    let (mut xy, mut xx, mut yy) = (0.0, 0.0, 0.0);
    for at in complete() {
        let (dx, dy) = (deviation(&x, at), deviation(&y, at));
        (xy, xx, yy) = (xy + dx * dy, xx + dx * dx, yy + dy * dy);
    }
    Ok(xy / libm::sqrt(xx * yy))
}

/// The definition of [`spearman_matrix`](crate::spearman_matrix), computed in `f64`.
pub fn spearman_matrix<X: Number>(x: View<X>, mut out: ViewMut<f64>) -> Result<(), Error> {
    check_channels(x.layout(), out.layout(), usize::MAX)?;
    tabulate(&mut out, |index| {
        let pair = || spearman(x.select(1, index[0])?, x.select(1, index[1])?);
        pair().expect("the shapes were checked")
    });
    Ok(())
}
