mod bytes;
pub use bytes::*;
