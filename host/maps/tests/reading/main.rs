//! Files in, the model or an error out.

mod bad_input;
mod fixtures;
mod folders;
mod ldtk_projects;
mod limits;
mod mutations;
mod public_samples;
mod tiled_layers;
mod tiled_objects;
mod tiled_properties;
