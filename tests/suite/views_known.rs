//! Mutable views rearranged in each way, against known positions.

use kernlet::{Error, ViewMut};

/// The shape of a rearranged 2×3 view, and for each slot of its buffer, where that comes in
/// row-major order, from 1. Slots that it leaves out hold 0.
fn numbered(
    rearrange: impl Fn(ViewMut<u8>) -> Result<ViewMut<u8>, Error>,
) -> (Vec<usize>, [u8; 6]) {
    let mut buffer = [0; 6];
    let mut view = rearrange(ViewMut::new(&mut buffer, &[2, 3]).unwrap()).unwrap();
    let shape = view.shape().to_vec();
    let columns = shape[shape.len() - 1];
    for at in 0..view.len() {
        let index = &[at / columns, at % columns][2 - shape.len()..];
        *view.get_mut(index).unwrap() = at as u8 + 1;
        assert_eq!(view.as_view().get(index), Some(&(at as u8 + 1)));
    }
    assert!(!view.is_empty() && view.get_mut(&shape).is_none());
    (shape, buffer)
}

#[test]
fn mutable_views_write_where_they_should() {
    assert_eq!(numbered(|view| Ok(view.transpose())), (vec![3, 2], [1, 3, 5, 2, 4, 6]));
    assert_eq!(numbered(|view| view.swap_axes(1, 0)), (vec![3, 2], [1, 3, 5, 2, 4, 6]));
    assert_eq!(numbered(|view| view.slice(1, 1..3)), (vec![2, 2], [0, 1, 2, 0, 3, 4]));
    assert_eq!(numbered(|view| view.select(1, 2)), (vec![2], [0, 0, 1, 0, 0, 2]));
    assert_eq!(numbered(|view| view.flip(1)), (vec![2, 3], [3, 2, 1, 6, 5, 4]));
    assert_eq!(numbered(|view| Ok(view.split_at(0, 1)?.0)), (vec![1, 3], [1, 2, 3, 0, 0, 0]));
    assert_eq!(numbered(|view| Ok(view.split_at(0, 1)?.1)), (vec![1, 3], [0, 0, 0, 1, 2, 3]));
}

#[test]
fn compact_rows_stay_within_their_buffer() {
    use kernlet::compact::{Rows, RowsMut, copy};
    let mut data = [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0];
    assert!(Rows::new(&data, 2, 4).is_err() && Rows::new(&data, usize::MAX / 2 + 1, 2).is_err());
    let rows = Rows::new(&data, 2, 3).unwrap();
    assert!(rows.rows(1..3).is_err() && rows.columns(1..4).is_err());
    assert!(RowsMut::new(&mut data, 2, 3).unwrap().split_columns(4).is_err());

    let (left, right) = RowsMut::new(&mut data, 2, 3).unwrap().split_columns(1).unwrap();
    copy(kernlet::Backend::detect(), left.as_rows(), right).unwrap();
    assert_eq!(data, [1.0, 1.0, 1.0, 4.0, 4.0, 4.0]);
}
