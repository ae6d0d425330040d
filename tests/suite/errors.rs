//! Each error: what causes it, what it says, and that nothing is written.

use kernlet::{
    Backend, EdgeOp, Error, Extremum, Graph, Indexing, Message, On, RankOptions, Reduce, Rng, View,
    ViewMut, gsddmm, gspmm, gspmm_with_arg,
};

use crate::cases::compare::assert_same;
use crate::cases::{Element, Tensor};

#[track_caller]
pub fn assert_error<T>(result: Result<T, Error>, expected: Error, text: &str) {
    assert_eq!(result.err(), Some(expected));
    assert_eq!(expected.to_string(), text);
}

/// Runs `call` on a fresh output for each backend, and returns its one error.
#[track_caller]
pub fn refusal<T: Element>(
    shape: &[usize],
    mut call: impl FnMut(Backend, ViewMut<T>) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut results = Backend::available().map(|backend| {
        let mut out = Tensor::blank(shape);
        let result = call(backend, out.view_mut());
        assert_same(&out, &Tensor::blank(shape), backend);
        result
    });
    let first = results.next().unwrap();
    assert!(results.all(|result| result == first));
    first
}

#[test]
fn bad_descriptors() {
    let data = [0.0f32; 6];
    assert_error(
        View::new(&data[..1], &[1; 9]),
        Error::TooManyAxes { actual: 9 },
        "9 axes, but a view has at most 8",
    );
    let overflow = "the shape or strides overflow the address space";
    assert_error(View::new(&data, &[usize::MAX / 2 + 4, 2]), Error::SizeOverflow, overflow);
    assert_error(View::with_strides(&data, &[3], &[isize::MIN], 0), Error::SizeOverflow, overflow);
    assert_error(
        View::new(&data, &[2, 2]),
        Error::WrongLength { operand: "data", expected: 4, actual: 6 },
        "data holds 6 elements, expected 4",
    );
    assert_error(
        View::with_strides(&data, &[2, 3], &[3, 1], 1),
        Error::TooShort { operand: "data", needed: 7, actual: 6 },
        "data holds 6 elements, needs at least 7",
    );
    assert_error(
        View::with_strides(&data, &[3], &[-2], 3),
        Error::BeforeBuffer { offset: 3, reach: 4 },
        "negative strides reach 4 elements back from offset 3",
    );
    assert_error(
        ViewMut::with_strides(&mut [0; 6], &[2, 3], &[2, 1], 0),
        Error::OverlappingElements { axis: 0 },
        "elements of a mutable view could coincide along axis 0",
    );
    let view = View::new(&data, &[2, 3]).unwrap();
    assert_error(
        view.flip(2),
        Error::AxisOutOfRange { axis: 2, ndim: 2 },
        "there is no axis 2 among 2 axes",
    );
    assert_error(
        view.slice(1, 2..4),
        Error::BadRange { start: 2, end: 4, len: 3 },
        "2..4 is not a range within 0..3",
    );
    assert_eq!(
        view.broadcast_to(&[5, 4, 3]).err(),
        Some(Error::Broadcast { axis: 1, lhs: 2, rhs: 4 })
    );
    assert_eq!(
        view.broadcast_to(&[3]).err(),
        Some(Error::WrongNdim { operand: "self", expected: 1, actual: 2 })
    );
}

#[test]
fn bad_graphs() {
    let mut storage = [9; 7];
    assert_error(
        Graph::from_coo(2, 2, &[0, 1], &[1, 2], &mut storage),
        Error::IndexOutOfRange { operand: "dst", position: 1, index: 2, bound: 2 },
        "dst[1] is 2, must be below 2",
    );
    assert_eq!(
        Graph::from_coo(2, 3, &[0, 1], &[1, 2], &mut storage).err(),
        Some(Error::TooShort { operand: "storage", needed: 8, actual: 7 })
    );
    assert_error(
        Graph::from_coo(u32::MAX as usize, 2, &[0], &[1], &mut storage),
        Error::TooLarge { operand: "num_src", limit: 4294967294, actual: 4294967295 },
        "num_src counts 4294967295, above the limit of 4294967294",
    );
    assert!(Graph::from_csr(u32::MAX as usize - 1, &[0], &[]).is_ok());
    assert_error(
        Graph::from_csr(2, &[0, 2, 1, 2], &[0, 1]),
        Error::BadIndptr { position: 2, expected: 2, actual: 1 },
        "indptr[2] is 1 where 2 would do: it must rise from 0 to the count that it divides",
    );
    assert_eq!(
        Graph::from_csr(2, &[0, 3], &[0, 1]).err(),
        Some(Error::BadIndptr { position: 1, expected: 2, actual: 3 })
    );
    assert_eq!(
        Graph::from_csr(2, &[0, 2, 1, 3], &[0, 1, 1]).err(),
        Some(Error::BadIndptr { position: 2, expected: 2, actual: 1 })
    );
    assert_eq!(
        Graph::from_csr(2, &[2], &[0, 1]).err(),
        Some(Error::BadIndptr { position: 0, expected: 0, actual: 2 })
    );
    assert_error(
        Graph::from_csr_with_ids(2, &[0, 2], &[0, 1], &[1, 1], &mut [0]),
        Error::RepeatedEdgeId { position: 1, id: 1 },
        "edge_id[1] repeats id 1",
    );
    let graph = Graph::from_csr(2, &[0, 1, 2], &[0, 1]).unwrap();
    let part = graph.rows(0..1).unwrap();
    assert_error(
        part.reversed(&mut storage),
        Error::PartialGraph,
        "needs a whole graph, not a range of its rows",
    );
    assert_eq!(part.rows(0..1).unwrap().reversed(&mut storage).err(), Some(Error::PartialGraph));
    assert_eq!(graph.in_edges(2).err(), Some(Error::BadRange { start: 2, end: 3, len: 2 }));
    let wrong_length = Err(Error::WrongLength { operand: "out", expected: 2, actual: 7 });
    assert_eq!(
        (graph.in_degrees(&mut storage), graph.out_degrees(&mut storage)),
        (wrong_length, wrong_length)
    );
    assert_eq!(storage, [9; 7]);
}

#[test]
fn bad_graph_operands() {
    let graph = Graph::from_csr(2, &[0, 1, 3], &[0, 1, 1]).unwrap();
    let (nodes, edges) = (Tensor::<f32>::blank(&[2, 4]), Tensor::blank(&[3, 5]));
    let (nodes, edges) = (nodes.view(), edges.view());
    let sum = |message, shape: &[usize]| {
        refusal(shape, |backend, out| gspmm(backend, &graph, message, Reduce::Sum, out))
    };
    assert_error(
        sum(Message::Add(nodes, edges), &[2, 4]),
        Error::Broadcast { axis: 1, lhs: 4, rhs: 5 },
        "lengths 4 and 5 do not broadcast on axis 1 of the result",
    );
    assert_error(
        sum(Message::CopyRhs(nodes), &[2, 4]),
        Error::WrongShape { operand: "edge_feat", axis: 0, expected: 3, actual: 2 },
        "axis 0 of edge_feat has length 2, expected 3",
    );
    assert_error(
        sum(Message::CopyLhs(nodes), &[8]),
        Error::WrongNdim { operand: "out", expected: 2, actual: 1 },
        "out has 1 axes, expected 2",
    );
    let short_arg = refusal(&[2, 4], |backend, out| {
        let arg = &mut [0; 6];
        gspmm_with_arg(
            backend,
            &graph,
            Message::CopyLhs(nodes),
            Extremum::Min,
            out,
            ViewMut::new(arg, &[2, 3])?,
        )
    });
    assert_eq!(
        short_arg,
        Err(Error::WrongShape { operand: "arg", axis: 1, expected: 4, actual: 3 })
    );

    let per_edge = |graph, op, shape: &[usize]| {
        refusal(shape, |backend, out| gsddmm(backend, &graph, op, out))
    };
    assert_eq!(
        per_edge(graph, EdgeOp::Dot(On::Src(nodes), On::Edge(edges)), &[3, 1]),
        Err(Error::WrongShape { operand: "rhs", axis: 1, expected: 4, actual: 5 })
    );
    assert_eq!(
        per_edge(
            graph,
            EdgeOp::Dot(On::Src(nodes), On::Edge(edges.select(1, 0).unwrap())),
            &[3, 1]
        ),
        Err(Error::WrongShape { operand: "lhs", axis: 1, expected: 1, actual: 4 })
    );
    assert_eq!(
        per_edge(graph.rows(1..2).unwrap(), EdgeOp::Copy(On::Src(nodes)), &[3, 4]),
        Err(Error::PartialGraph)
    );
}

#[test]
fn bad_dense_operands() {
    let (a, x) = (Tensor::<f64>::blank(&[5, 100]), Tensor::blank(&[100, 2]));
    let (a, x) = (a.view(), x.view());
    let wrong_ndim = |operand| Err(Error::WrongNdim { operand, expected: 1, actual: 2 });
    assert_eq!(refusal(&[5], |backend, y| kernlet::mv(backend, a, x, y)), wrong_ndim("x"));
    let grid = |inputs: &[View<f64>]| {
        refusal(&[5], |backend, out| kernlet::meshgrid(backend, inputs, Indexing::Ij, &mut [out]))
    };
    assert_eq!(grid(&[a]), wrong_ndim("inputs"));
    assert_eq!(grid(&[]), Err(Error::TooShort { operand: "inputs", needed: 1, actual: 0 }));
    assert_eq!(grid(&[View::from(&[1.0]); 9]), Err(Error::TooManyAxes { actual: 9 }));
    assert!(
        kernlet::arange_len(0.0, 1.0, 0.0).is_err()
            && kernlet::arange_len(0.0, f32::NAN, 1.0).is_err()
    );

    let rank = |x: View<f64>, axis, scratch_len| {
        refusal::<f32>(&[5, 100], |backend, out| {
            kernlet::rank(backend, x, axis, RankOptions::new(), out, &mut vec![0; scratch_len])
        })
    };
    assert_eq!(rank(a, 2, 100), Err(Error::AxisOutOfRange { axis: 2, ndim: 2 }));
    assert_eq!(
        rank(a, 1, 99),
        Err(Error::TooShort { operand: "scratch", needed: 100, actual: 99 })
    );
    let (series, backend) = (View::from(&[1, 2, 3]), Backend::detect());
    let spearman =
        |y, scratch_len| kernlet::spearman::<_, f32>(backend, series, y, &mut vec![0; scratch_len]);
    assert_eq!(
        spearman(series, 5),
        Err(Error::TooShort { operand: "scratch", needed: 6, actual: 5 })
    );
    assert_eq!(
        spearman(View::from(&[1, 2]), 6),
        Err(Error::WrongShape { operand: "y", axis: 0, expected: 3, actual: 2 })
    );
    let matrix = |x: View<f64>, shape: &[usize], scratch_len| {
        refusal::<f32>(shape, |backend, out| {
            kernlet::spearman_matrix(backend, x, out, &mut vec![0; scratch_len])
        })
    };
    assert_eq!(
        matrix(View::from(&[1.0]), &[1, 1], 400),
        Err(Error::WrongNdim { operand: "x", expected: 2, actual: 1 })
    );
    assert_eq!(
        matrix(x, &[2, 3], 400),
        Err(Error::WrongShape { operand: "out", axis: 1, expected: 2, actual: 3 })
    );
    assert_eq!(
        matrix(x, &[2, 2], 399),
        Err(Error::TooShort { operand: "scratch", needed: 400, actual: 399 })
    );
}

#[test]
fn bad_distributions() {
    let rng = &mut Rng::new(1, 2);
    for (low, high) in [(1.0, 1.0), (2.0, 1.0), (f32::NAN, 1.0), (f32::MIN, f32::MAX)] {
        let result = refusal(&[40], |backend, out| kernlet::uniform(backend, rng, low, high, out));
        assert_error(result, Error::BadInterval, "low must be below high, by a finite difference");
    }
    assert_error(
        refusal(&[40], |backend, out| kernlet::normal(backend, rng, 0.0, -1.0, out)),
        Error::OutOfDomain { operand: "std_dev", domain: "finite and at least 0" },
        "std_dev must be finite and at least 0",
    );
    assert_eq!(
        refusal::<u8>(&[40], |backend, out| kernlet::bernoulli(backend, rng, 1.5, out)),
        Err(Error::OutOfDomain { operand: "probability", domain: "within [0, 1]" })
    );
    assert_eq!(*rng, Rng::new(1, 2));
    assert_error(
        Rng::from_state(0, 0),
        Error::Unseeded,
        "the generator was never seeded: its increment is even",
    );
}
