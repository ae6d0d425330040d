//! Graphs to try, and the check of every way to build one.

use kernlet::Graph;

use super::{Outcome, Source};

/// A graph as compressed rows, built without the library.
#[derive(Clone, Debug)]
pub struct Edges {
    pub num_src: usize,
    pub indptr: Vec<u32>,
    pub src: Vec<u32>,
    pub ids: Option<Vec<u32>>,
}

impl Edges {
    /// Edge `k` is `pairs[k]`, as (source, destination).
    pub fn from_pairs(num_src: usize, num_dst: usize, pairs: &[(u32, u32)]) -> Self {
        let mut ids: Vec<u32> = (0..pairs.len() as u32).collect();
        ids.sort_by_key(|&id| pairs[id as usize].1);
        let start = |row| ids.partition_point(|&id| pairs[id as usize].1 < row) as u32;
        let indptr = (0..=num_dst as u32).map(start).collect();
        let src = ids.iter().map(|&id| pairs[id as usize].0).collect();
        Self { num_src, indptr, src, ids: Some(ids) }
    }

    pub fn uniform(source: &mut Source, num_src: usize, num_dst: usize, num_edges: usize) -> Self {
        let mut pair = |_| (source.noise_below(num_src) as u32, source.noise_below(num_dst) as u32);
        Self::from_pairs(num_src, num_dst, &(0..num_edges).map(&mut pair).collect::<Vec<_>>())
    }

    /// Usually small; sometimes empty, one hub, or longer than the kernels' blocks. Ids are in
    /// row order, shuffled, or absent.
    pub fn arbitrary(source: &mut Source) -> Self {
        let (num_src, num_dst, pairs) = arbitrary_pairs(source);
        let mut edges = Self::from_pairs(num_src, num_dst, &pairs);
        match source.below(3) {
            0 => edges.ids = None,
            1 => {
                edges.ids =
                    Some(source.permutation(pairs.len()).iter().map(|&id| id as u32).collect())
            }
            _ => {}
        }
        edges
    }

    pub fn graph(&self) -> Graph<'_> {
        self.try_graph(Graph::scratch_len(self.src.len())).unwrap()
    }

    fn try_graph(&self, scratch_len: usize) -> Result<Graph<'_>, kernlet::Error> {
        let (num_src, scratch) = (self.num_src, &mut vec![!0; scratch_len]);
        match &self.ids {
            Some(ids) => Graph::from_csr_with_ids(num_src, &self.indptr, &self.src, ids, scratch),
            None => Graph::from_csr(num_src, &self.indptr, &self.src),
        }
    }

    /// (source, destination, id) in stored order.
    pub fn triples(&self) -> Vec<(u32, u32, u32)> {
        let id = |at: u32| self.ids.as_ref().map_or(at, |ids| ids[at as usize]);
        let rows = self.indptr.windows(2).zip(0..);
        rows.flat_map(|(ends, dst)| {
            (ends[0]..ends[1]).map(move |at| (self.src[at as usize], dst, id(at)))
        })
        .collect()
    }

    fn is_valid(&self) -> bool {
        let count = self.src.len() as u32;
        let permutes = |ids: &Vec<u32>| {
            let mut sorted = ids.clone();
            sorted.sort_unstable();
            sorted.into_iter().eq(0..count)
        };
        self.num_src < u32::MAX as usize
            && (self.indptr.first(), self.indptr.last()) == (Some(&0), Some(&count))
            && self.indptr.is_sorted()
            && self.src.iter().all(|&node| (node as usize) < self.num_src)
            && self.ids.as_ref().is_none_or(permutes)
    }
}

fn arbitrary_pairs(source: &mut Source) -> (usize, usize, Vec<(u32, u32)>) {
    let (most_nodes, most_edges) =
        source.pick(&[(4, 8), (8, 24), (8, 24), (3, 70), (40, 60), (70, 300), (9, 600)]);
    let nodes =
        |source: &mut Source| if source.one_in(40) { 0 } else { source.between(1, most_nodes) };
    let (num_src, num_dst) = (nodes(source), nodes(source));
    let num_edges =
        if num_src * num_dst == 0 { 0 } else { most_edges - source.below(most_edges + 1) };
    let hub = source.one_in(8).then(|| source.noise_below(num_dst.max(1)));
    let mut pair = |_| {
        (
            source.noise_below(num_src) as u32,
            hub.unwrap_or_else(|| source.noise_below(num_dst)) as u32,
        )
    };
    (num_src, num_dst, (0..num_edges).map(&mut pair).collect())
}

/// Now and then changes one entry or the length of an index array.
pub fn spoil(source: &mut Source, indices: &mut Vec<u32>) {
    if source.one_in(10) {
        let at = source.below(indices.len() + 1);
        match (source.below(4), indices.get_mut(at)) {
            (0, Some(index)) => *index = index.wrapping_add(1),
            (1, Some(index)) => *index = source.below(80) as u32,
            (2, Some(index)) => *index = source.near_limit() as u32,
            (_, Some(_)) => indices.truncate(at),
            (_, None) => indices.push(0),
        }
    }
}

pub fn check(source: &mut Source) -> Outcome {
    if source.flag() { check_coo(source) } else { check_csr(source) }
}

fn check_coo(source: &mut Source) -> Outcome {
    let (num_src, num_dst, mut pairs) = arbitrary_pairs(source);
    if source.one_in(3) {
        pairs.sort_by_key(|&(_, dst)| dst);
    }
    let (mut src, mut dst): (Vec<u32>, Vec<u32>) = pairs.into_iter().unzip();
    spoil(source, &mut src);
    spoil(source, &mut dst);
    let needed = num_dst + 1 + 2 * src.len();
    let mut storage = vec![7; needed + source.pick(&[1, 1, 1, 1, 1, 1, 3, 0]) - 1];
    let claimed_dst = if source.one_in(24) { source.near_limit().max(1000) } else { num_dst };
    let in_range = |nodes: &[u32], bound| nodes.iter().all(|&node| (node as usize) < bound);
    let is_valid = claimed_dst == num_dst
        && src.len() == dst.len()
        && storage.len() >= needed
        && in_range(&src, num_src)
        && in_range(&dst, num_dst);
    let built = Graph::from_coo(num_src, claimed_dst, &src, &dst, &mut storage);
    assert_eq!(built.is_ok(), is_valid, "{built:?}");
    let Ok(graph) = built else {
        assert!(storage.iter().all(|&word| word == 7));
        return Outcome::Refused;
    };
    let pairs: Vec<_> = src.into_iter().zip(dst).collect();
    check_queries(source, &graph, &Edges::from_pairs(num_src, num_dst, &pairs));
    assert!(storage[needed..].iter().all(|&word| word == 7));
    Outcome::of_work(pairs.len())
}

fn check_csr(source: &mut Source) -> Outcome {
    let mut edges = Edges::arbitrary(source);
    for indices in [&mut edges.indptr, &mut edges.src].into_iter().chain(&mut edges.ids) {
        spoil(source, indices);
    }
    if source.one_in(24) {
        edges.num_src = source.near_limit();
    }
    let needed = edges.src.len().div_ceil(32);
    let scratch_len = needed.saturating_sub(source.one_in(16).into());
    let built = edges.try_graph(scratch_len);
    assert_eq!(built.is_ok(), edges.is_valid() && (edges.ids.is_none() || scratch_len == needed));
    let Ok(graph) = built else { return Outcome::Refused };
    if edges.num_src < 1000 {
        check_queries(source, &graph, &edges);
    }
    Outcome::of_work(edges.src.len())
}

fn check_queries(source: &mut Source, graph: &Graph, model: &Edges) {
    let listed = |graph: &Graph| graph.edges().map(|e| (e.src, e.dst, e.id)).collect::<Vec<_>>();
    let (triples, num_src, num_dst) = (model.triples(), model.num_src, model.indptr.len() - 1);
    assert_eq!(
        (graph.num_src(), graph.num_dst(), graph.num_edges()),
        (num_src, num_dst, triples.len())
    );
    assert_eq!(listed(graph), triples);

    let mut turned: Vec<_> = triples.iter().map(|&(src, dst, id)| (dst, src, id)).collect();
    turned.sort_by_key(|&(_, dst, id)| (dst, id));
    let mut storage = vec![7; Graph::storage_len(num_src, triples.len())];
    let reversed = graph.reversed(&mut storage).unwrap();
    assert_eq!(
        (reversed.num_src(), reversed.num_dst(), listed(&reversed)),
        (num_dst, num_src, turned)
    );

    let mut old_ids = vec![7; triples.len()];
    let in_order = triples.iter().zip(0..).map(|(&(src, dst, _), id)| (src, dst, id));
    assert_eq!(listed(&graph.renumbered(&mut old_ids).unwrap()), in_order.collect::<Vec<_>>());
    assert!(old_ids.iter().eq(triples.iter().map(|(.., id)| id)));
    assert!(graph.renumbered(&mut vec![7; triples.len() + 1]).is_err());

    let mut looped = triples.clone();
    looped.extend((0..num_dst as u32).map(|node| (node, node, triples.len() as u32 + node)));
    looped.sort_by_key(|&(_, dst, _)| dst);
    let mut storage = vec![7; Graph::storage_len(num_dst, looped.len())];
    let built = graph.with_self_loops(&mut storage).ok().map(|graph| listed(&graph));
    assert_eq!(built, (num_src == num_dst).then_some(looped));

    let (start, end) = (source.below(num_dst + 2), num_dst + 1 - source.below(num_dst + 2));
    let Ok(part) = graph.rows(start..end) else {
        return assert!(start > end || end > num_dst);
    };
    let kept = triples.iter().filter(|edge| (start..end).contains(&(edge.1 as usize)));
    let kept: Vec<_> = kept.map(|&(src, dst, id)| (src, dst - start as u32, id)).collect();
    assert_eq!(listed(&part), kept);
    let (mut into, mut out_of) = (vec![7; end - start], vec![7; num_src]);
    part.in_degrees(&mut into).unwrap();
    part.out_degrees(&mut out_of).unwrap();
    for &(src, dst, _) in &kept {
        into[dst as usize] -= 1;
        out_of[src as usize] -= 1;
    }
    assert!(into.iter().chain(&out_of).all(|&left| left == 0));
}
