mod close;
pub use close::{Close, CloseCode};
