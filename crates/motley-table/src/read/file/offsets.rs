//! Compact storage for ascending byte offsets, at about two bytes per offset.

/// An ascending sequence of offsets, stored as their low 16 bits and the indices at which the high
/// bits increase.
#[derive(Clone, Debug)]
pub(crate) struct CompactOffsets {
    low_bits: Vec<u16>,
    /// For each positive multiple of 2¹⁶, the index of the first offset that is at least that
    /// multiple.
    carries: Vec<u32>,
}

impl CompactOffsets {
    /// Creates a sequence that contains the offset 0, with `capacity` for further offsets.
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        let mut offsets = Self { low_bits: Vec::with_capacity(capacity + 1), carries: Vec::new() };
        offsets.push(0);
        offsets
    }

    /// Returns the number of offsets.
    pub(crate) fn len(&self) -> usize {
        self.low_bits.len()
    }

    /// Appends `offset`, which must not be less than the previous one.
    #[inline]
    pub(crate) fn push(&mut self, offset: usize) {
        while self.carries.len() < offset >> 16 {
            self.carries.push(self.low_bits.len() as u32);
        }
        self.low_bits.push(offset as u16);
    }

    /// Returns the offset at `index`, which must lie in `min..=max`. Takes O(1) time if that range
    /// spans less than 2¹⁶, and otherwise uses a binary search.
    #[inline]
    pub(crate) fn get(&self, index: usize, [min, max]: [u32; 2]) -> usize {
        let low_bits = self.low_bits[index];
        if max - min <= u16::MAX.into() {
            return min as usize + usize::from(low_bits.wrapping_sub(min as u16));
        }
        self.carries.partition_point(|&carry| carry as usize <= index) << 16 | usize::from(low_bits)
    }

    /// Releases unused capacity.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.low_bits.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_round_trip_across_u16_boundaries() {
        let expected = [0, 7, 65_535, 65_536, 65_540, 300_000, 300_001];
        let mut offsets = CompactOffsets::with_capacity(0);
        for &offset in &expected[1..] {
            offsets.push(offset);
        }
        assert_eq!([0, 1, 2, 3, 4, 5, 6].map(|index| offsets.get(index, [0, 300_001])), expected);
        assert_eq!([1, 2, 3, 4].map(|index| offsets.get(index, [7, 65_540])), expected[1..5]);
    }
}
