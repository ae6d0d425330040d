//! Zachary's karate club: who met whom outside the club, and which side each member took when it
//! split. W. W. Zachary, "An information flow model for conflict and fission in small groups",
//! Journal of Anthropological Research 33 (1977).

#[rustfmt::skip]
pub const FRIENDSHIPS: [(u32, u32); 78] = [
    (0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (0, 6), (0, 7), (0, 8), (0, 10), (0, 11), (0, 12),
    (0, 13), (0, 17), (0, 19), (0, 21), (0, 31), (1, 2), (1, 3), (1, 7), (1, 13), (1, 17), (1, 19),
    (1, 21), (1, 30), (2, 3), (2, 7), (2, 8), (2, 9), (2, 13), (2, 27), (2, 28), (2, 32), (3, 7),
    (3, 12), (3, 13), (4, 6), (4, 10), (5, 6), (5, 10), (5, 16), (6, 16), (8, 30), (8, 32),
    (8, 33), (9, 33), (13, 33), (14, 32), (14, 33), (15, 32), (15, 33), (18, 32), (18, 33),
    (19, 33), (20, 32), (20, 33), (22, 32), (22, 33), (23, 25), (23, 27), (23, 29), (23, 32),
    (23, 33), (24, 25), (24, 27), (24, 31), (25, 31), (26, 29), (26, 33), (27, 33), (28, 31),
    (28, 33), (29, 32), (29, 33), (30, 32), (30, 33), (31, 32), (31, 33), (32, 33),
];

/// 0 for the instructor's club (member 0), 1 for the president's (member 33).
pub const CLUBS: [u32; 34] = [
    0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    1, 1,
];

/// With each friendship as an edge both ways: the sources (`end` 0) or the destinations (1).
pub fn ends(end: usize) -> [u32; 2 * FRIENDSHIPS.len()] {
    std::array::from_fn(|edge| <[u32; 2]>::from(FRIENDSHIPS[edge / 2])[(edge + end) % 2])
}
