//! Estimates of the memory that the model takes.

use std::collections::BTreeMap;

use crate::{Layer, Level, Map, Object, Properties, Property, Shape, Tile};

/// A `BTreeMap` allocates room for eleven entries at once.
pub(crate) const TABLE_BYTES: usize = 640;
/// Its nodes may be half empty.
pub(crate) const ENTRY_BYTES: usize = 128;

pub(crate) trait Footprint {
    /// What it owns, apart from its own size.
    fn heap_bytes(&self) -> usize;
}

impl Footprint for String {
    fn heap_bytes(&self) -> usize {
        self.len()
    }
}

impl Footprint for u32 {
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl<T: Footprint> Footprint for Option<T> {
    fn heap_bytes(&self) -> usize {
        self.as_ref().map_or(0, T::heap_bytes)
    }
}

impl<T: Footprint> Footprint for Vec<T> {
    fn heap_bytes(&self) -> usize {
        self.iter().map(|item| size_of::<T>() + item.heap_bytes()).sum()
    }
}

impl<K: Footprint, V: Footprint> Footprint for BTreeMap<K, V> {
    fn heap_bytes(&self) -> usize {
        let entries = self.iter().map(|(key, value)| ENTRY_BYTES + key.heap_bytes() + value.heap_bytes());
        if self.is_empty() { 0 } else { TABLE_BYTES + entries.sum::<usize>() }
    }
}

impl Footprint for Property {
    fn heap_bytes(&self) -> usize {
        match self {
            Self::Text(text) | Self::Object(text) => text.len(),
            Self::List(items) => items.heap_bytes(),
            Self::Members(members) => Properties::heap_bytes(members),
            Self::Bool(_) | Self::Int(_) | Self::Float(_) | Self::Point(_) => 0,
        }
    }
}

macro_rules! sum_of_fields {
    ($($sort:ty: $($owner:ident)* $([$plain:ident])*;)*) => {$(
        impl Footprint for $sort {
            fn heap_bytes(&self) -> usize {
                0 $(+ self.$owner.heap_bytes())* $(+ size_of_val(self.$plain.as_slice()))*
            }
        }
    )*};
}

sum_of_fields! {
    Map: name levels tiles;
    Level: name properties layers;
    Layer: name class properties value_names objects [tiles] [values];
    Tile: tileset class properties shapes;
    Object: id name class shape properties;
    Shape: [points];
}
