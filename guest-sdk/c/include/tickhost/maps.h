// Levels from Tiled and LDtk. `docs/maps.md` explains them.
// Lengths are in pixels, `y` points down, and every position is in the map's own space.
#pragma once

#include "collision.h"

// `.maps = true` declares the kind `Terrain`, whose one entity has the walls, and the datum `CurrentMap`.
TH_STRUCT(th_terrain, (th_vec2, at, .position = true, .sync = TH_NEVER));
TH_STRUCT(th_current_map, (th_text, file), (th_text, version), (th_text_list, levels));

// Some of a map's tiles, IntGrid values and objects. All that it says must hold.
typedef struct {
    // A layer, or each in a group.
    const char *layer;
    // IntGrid values by name or number, as in "water, 3".
    const char *values;
    const char *class_name;
    // Only what has this property set to true, or is in a layer that has.
    const char *property;
    // Only tiles that have collision shapes.
    bool shaped;
} th_choice;

TH_LIST_STRUCT(th_choice_list, th_choice);

// One collider, merged from all that it is made of. The options are those of a `th_collider`.
typedef struct {
    th_choice from;
    th_choice_list and_from;
    bool trigger;
    const char *layer, *mask;
    uint32_t layer_bits, mask_bits;
    float friction, restitution;
} th_wall;

// As in `th_walls(.from.layer = "Walls", .layer = "wall")`.
#define th_walls(...) ((th_wall){.friction = TH_FRICTION, __VA_ARGS__})

TH_LIST_STRUCT(th_wall_list, th_wall);

typedef struct {
    // Its path in the map folder.
    const char *file;
    // Of an LDtk project, with commas between them. With none, all are built.
    const char *levels;
    // They are numbered from 0: TH_ITEMS(th_wall, th_walls(..), th_walls(..)).
    th_wall_list walls;
    // What closes cells of the grid. With none, the walls that aren't triggers do.
    th_choice_list blocked;
    // In place of that of the layer.
    float cell_size;
    // Names of kinds. Each object of such a class becomes an entity, and its properties fill the fields.
    const char *spawn;
} th_map_plan;

// Makes the walls, the grid and the objects, in place of those of the last map. `terrain` may be null.
th_error th_build_map(th_map_plan plan, th_id *terrain);
th_error th_clear_map(void);

typedef enum {
    TH_PROPERTY_BOOL,
    TH_PROPERTY_INTEGER,
    TH_PROPERTY_FLOAT,
    TH_PROPERTY_TEXT,
    TH_PROPERTY_POINT,
} th_property_sort;

// The parts of a list or a class have names such as `loot.0.item`. A reference is the object's id, as text.
typedef struct {
    th_text name;
    th_property_sort sort;
    // What isn't of its sort is zero or "", but an integer is in `number` too.
    bool truth;
    int64_t integer;
    double number;
    th_text text;
    th_vec2 point;
} th_property;

TH_LIST_STRUCT(th_property_list, th_property);

// Null if it isn't set.
const th_property *th_find_property(th_property_list properties, th_text name);

typedef struct {
    uint32_t value;
    th_text name;
} th_value_name;

TH_LIST_STRUCT(th_value_name_list, th_value_name);

typedef struct {
    // With the names of its groups before it, as in `Castle/Walls`.
    th_text name;
    th_text class_name;
    // `tiles`, `int-grid`, `objects` or `image`.
    th_text sort;
    bool visible;
    // The top left corner of cell (0, 0).
    th_vec2 origin;
    th_vec2 cell_size;
    th_property_list properties;
    th_value_name_list value_names;
    uint32_t tile_count, value_count, object_count;
    // Where it is.
    th_text file;
    uint32_t level, index;
} th_layer;

TH_LIST_STRUCT(th_layer_list, th_layer);

typedef struct {
    th_text name;
    // Its top left corner.
    th_vec2 position;
    th_vec2 size, cell_size;
    th_property_list properties;
    // From the bottom up.
    th_layer_list layers;
} th_level;

TH_LIST_STRUCT(th_level_list, th_level);

typedef struct {
    th_text file;
    // It changes whenever one of the map's files does.
    uint64_t version;
    // `orthogonal`, `isometric`, `staggered`, `hexagonal` or `oblique`.
    th_text orientation;
    // A Tiled map has one.
    th_level_list levels;
} th_map;

typedef struct {
    int32_t column, row;
    th_vec2 centre;
    // An IntGrid value, or a number for `th_read_tile`.
    uint32_t number;
    // Bits: 1 horizontal, 2 vertical, 4 diagonal, which comes first.
    uint8_t flips;
} th_cell;

TH_LIST_STRUCT(th_cell_list, th_cell);

typedef struct {
    // `rectangle`, `point`, `ellipse`, `capsule`, `polygon` or `polyline`.
    th_text sort;
    th_vec2 centre;
    // Before the rotation, which is in radians from `x` towards `y`.
    th_vec2 size;
    float rotation;
    // Of a polygon or a polyline, after the rotation, and in the same space as `centre`.
    th_vec2_list points;
} th_outline;

TH_LIST_STRUCT(th_outline_list, th_outline);

// An object of Tiled, or an entity of LDtk.
typedef struct {
    th_text id, name, class_name;
    bool visible;
    th_outline shape;
    // For a tile object: a number for `th_read_tile`, and its flips.
    bool is_tile;
    uint32_t tile;
    uint8_t flips;
    th_property_list properties;
} th_object;

TH_LIST_STRUCT(th_object_list, th_object);

typedef struct {
    th_text tileset;
    // Its number in the tileset, from 0.
    uint32_t id;
    th_text class_name;
    th_vec2 size;
    // Its collision shapes, from its top left corner.
    th_outline_list shapes;
    th_property_list properties;
} th_tile;

// Each map's path in the game's map folder, in order.
th_text_list th_maps(void);
// Reads the levels and the layers. Cells and objects have calls of their own.
th_error th_read_map(th_text file, th_map *map);
th_error th_find_level(const th_map *map, th_text name, const th_level **level);
// By its name, with or without those of its groups.
th_error th_find_layer(const th_level *level, th_text name, const th_layer **layer);

// By row and then column.
th_error th_layer_tiles(const th_layer *layer, th_cell_list *cells);
th_error th_layer_values(const th_layer *layer, th_cell_list *cells);
// The objects of one class, or with null all of them.
th_error th_layer_objects(const th_layer *layer, th_text class_name, th_object_list *objects);
th_error th_level_objects(const th_level *level, th_text class_name, th_object_list *objects);
th_error th_map_objects(const th_map *map, th_text class_name, th_object_list *objects);
th_error th_read_tile(const th_map *map, uint32_t number, th_tile *tile);
