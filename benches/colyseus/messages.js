// The types of the byte messages between bots.js and server.js.

/** From a bot: two float32, the avatar's new heading. */
export const STEER = 1;
/** From a bot: all have joined, so start to tick. */
export const START = 2;
/**
 * From a bot: send a mark to everyone. From the server: three float64, which are its ticks, its updates
 * and its clock in seconds. It arrives between two patches, so bots know exactly what they should have got.
 */
export const MARK = 3;
