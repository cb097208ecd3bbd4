// Reads and builds maps.

#include "host.h"
#include "json.h"

enum { CELLS_PER_CALL = 65536, OBJECTS_PER_CALL = 256 };

th_error th_build_map(th_map_plan plan, th_id *terrain) {
    th_before_write();
    return TH_RAW_OUT(terrain, tickhost_game_maps_build, TH_RAW_TEXT(th_map_plan_json(&plan)));
}

th_error th_clear_map(void) {
    th_before_write();
    return TH_RAW(tickhost_game_maps_clear);
}

th_text_list th_maps(void) {
    game_list_string_t raw;
    tickhost_game_maps_all(&raw);
    th_text_list files = {};
    for (size_t i = 0; i < raw.len; i++) th_push(&files, th_from_raw_text(raw.ptr[i]));
    return files;
}

static th_property from_raw_property(const tickhost_game_maps_property_t *raw) {
    th_property property = {.name = th_from_raw_text(raw->name), .text = ""};
    const th_raw_value *value = &raw->value;
    if (value->tag == TICKHOST_GAME_TYPES_VALUE_BOOLEAN) {
        property.sort = TH_PROPERTY_BOOL;
        property.truth = value->val.boolean;
    } else if (value->tag == TICKHOST_GAME_TYPES_VALUE_SIGNED) {
        property.sort = TH_PROPERTY_INTEGER;
        property.integer = value->val.signed_;
        property.number = (double)value->val.signed_;
    } else if (value->tag == TICKHOST_GAME_TYPES_VALUE_FLOAT) {
        property.sort = TH_PROPERTY_FLOAT;
        property.number = value->val.float_;
    } else if (value->tag == TICKHOST_GAME_TYPES_VALUE_VEC2) {
        property.sort = TH_PROPERTY_POINT;
        property.point = th_from_raw_vec2(value->val.vec2);
    } else {
        property.sort = TH_PROPERTY_TEXT;
        property.text = th_from_raw_text(value->val.text);
    }
    return property;
}

static th_property_list from_raw_properties(tickhost_game_maps_list_property_t raw) {
    th_property_list properties = {th_reserve(raw.len, sizeof(th_property)), raw.len, 0};
    for (size_t i = 0; i < raw.len; i++) properties.items[i] = from_raw_property(&raw.ptr[i]);
    return properties;
}

const th_property *th_find_property(th_property_list properties, th_text name) {
    TH_EACH(property, properties) {
        if (th_is_same_key(property->name, name)) return property;
    }
    return nullptr;
}

static th_error read_layers(th_text file, uint32_t level, th_layer_list *layers) {
    tickhost_game_maps_list_layer_t all;
    TH_TRY(TH_RAW(tickhost_game_maps_layers, TH_RAW_TEXT(file), level, &all));
    for (uint32_t index = 0; index < all.len; index++) {
        const tickhost_game_maps_layer_t *raw = &all.ptr[index];
        th_layer layer = {.name = th_from_raw_text(raw->name),
                          .class_name = th_from_raw_text(raw->class_),
                          .sort = th_from_raw_text(raw->sort),
                          .visible = raw->visible,
                          .origin = th_from_raw_vec2(raw->origin),
                          .cell_size = th_from_raw_vec2(raw->cell_size),
                          .properties = from_raw_properties(raw->properties),
                          .tile_count = raw->tiles,
                          .value_count = raw->values,
                          .object_count = raw->objects,
                          .file = file,
                          .level = level,
                          .index = index};
        for (size_t i = 0; i < raw->value_names.len; i++) {
            th_push(&layer.value_names,
                    {raw->value_names.ptr[i].f0, th_from_raw_text(raw->value_names.ptr[i].f1)});
        }
        th_push(layers, layer);
    }
    return TH_OK;
}

th_error th_read_map(th_text file, th_map *map) {
    tickhost_game_maps_map_info_t info;
    TH_TRY(TH_RAW(tickhost_game_maps_info, TH_RAW_TEXT(file), &info));
    th_map read = {th_truncate(file, SIZE_MAX), info.version, th_from_raw_text(info.orientation), {}};
    for (uint32_t index = 0; index < info.levels.len; index++) {
        const tickhost_game_maps_level_t *raw = &info.levels.ptr[index];
        th_level level = {.name = th_from_raw_text(raw->name),
                          .position = th_from_raw_vec2(raw->position),
                          .size = th_from_raw_vec2(raw->size),
                          .cell_size = th_from_raw_vec2(raw->cell_size),
                          .properties = from_raw_properties(raw->properties)};
        TH_TRY(read_layers(read.file, index, &level.layers));
        th_push(&read.levels, level);
    }
    *map = read;
    return TH_OK;
}

th_error th_find_level(const th_map *map, th_text name, const th_level **level) {
    TH_EACH(each, map->levels) {
        if (strcmp(each->name, name) != 0) continue;
        *level = each;
        return TH_OK;
    }
    return th_refuse_with(TH_NOT_FOUND, "%s has no level \"%s\"", map->file, name);
}

th_error th_find_layer(const th_level *level, th_text name, const th_layer **layer) {
    TH_EACH(each, level->layers) {
        if (strlen(each->name) < strlen(name)) continue;
        th_text end = each->name + strlen(each->name) - strlen(name);
        if (strcmp(end, name) != 0 || (end != each->name && end[-1] != '/')) continue;
        *layer = each;
        return TH_OK;
    }
    return th_refuse_with(TH_NOT_FOUND, "%s has no layer \"%s\"", level->name, name);
}

static th_error read_cells(const th_layer *layer, typeof(tickhost_game_maps_tiles) *fetch, uint32_t count,
                           th_cell_list *cells) {
    th_cell_list read = {th_reserve(count, sizeof(th_cell)), 0, count};
    for (uint32_t start = 0; start < count; start += CELLS_PER_CALL) {
        tickhost_game_maps_list_cell_t part;
        TH_TRY(TH_RAW(fetch, TH_RAW_TEXT(layer->file), layer->level, layer->index, start, CELLS_PER_CALL,
                      &part));
        for (const tickhost_game_maps_cell_t *raw = part.ptr; raw < part.ptr + part.len; raw++) {
            th_vec2 centre =
                layer->origin + (th_v2((float)raw->column, (float)raw->row) + 0.5F) * layer->cell_size;
            th_push(&read, {raw->column, raw->row, centre, raw->number, raw->flips});
        }
    }
    *cells = read;
    return TH_OK;
}

th_error th_layer_tiles(const th_layer *layer, th_cell_list *cells) {
    return read_cells(layer, tickhost_game_maps_tiles, layer->tile_count, cells);
}

th_error th_layer_values(const th_layer *layer, th_cell_list *cells) {
    return read_cells(layer, tickhost_game_maps_values, layer->value_count, cells);
}

static th_outline from_raw_shape(const tickhost_game_maps_shape_t *raw) {
    return (th_outline){th_from_raw_text(raw->sort), th_from_raw_vec2(raw->centre),
                        th_from_raw_vec2(raw->size), raw->rotation,
                        TH_FROM_RAW_LIST(th_vec2_list, raw->points)};
}

static th_error add_objects(const th_layer *layer, th_text class_name, th_object_list *objects) {
    for (uint32_t start = 0; start < layer->object_count; start += OBJECTS_PER_CALL) {
        tickhost_game_maps_list_map_object_t part;
        TH_TRY(TH_RAW(tickhost_game_maps_objects, TH_RAW_TEXT(layer->file), layer->level, layer->index, start,
                      OBJECTS_PER_CALL, &part));
        for (const tickhost_game_maps_map_object_t *raw = part.ptr; raw < part.ptr + part.len; raw++) {
            th_text its_class = th_from_raw_text(raw->class_);
            if (class_name && strcmp(its_class, class_name) != 0) continue;
            th_object object = {.id = th_from_raw_text(raw->id),
                                .name = th_from_raw_text(raw->name),
                                .class_name = its_class,
                                .visible = raw->visible,
                                .shape = from_raw_shape(&raw->shape),
                                .is_tile = raw->tile.is_some,
                                .tile = raw->tile.is_some ? raw->tile.val.f0 : 0,
                                .flips = raw->tile.is_some ? raw->tile.val.f1 : 0,
                                .properties = from_raw_properties(raw->properties)};
            th_push(objects, object);
        }
    }
    return TH_OK;
}

th_error th_map_objects(const th_map *map, th_text class_name, th_object_list *objects) {
    th_object_list found = {};
    TH_EACH(level, map->levels) {
        TH_EACH(layer, level->layers) TH_TRY(add_objects(layer, class_name, &found));
    }
    *objects = found;
    return TH_OK;
}

th_error th_level_objects(const th_level *level, th_text class_name, th_object_list *objects) {
    return th_map_objects(&(th_map){.levels = {(th_level *)level, 1, 0}}, class_name, objects);
}

th_error th_layer_objects(const th_layer *layer, th_text class_name, th_object_list *objects) {
    return th_level_objects(&(th_level){.layers = {(th_layer *)layer, 1, 0}}, class_name, objects);
}

th_error th_read_tile(const th_map *map, uint32_t number, th_tile *tile) {
    tickhost_game_maps_tile_info_t raw;
    TH_TRY(TH_RAW(tickhost_game_maps_tile, TH_RAW_TEXT(map->file), number, &raw));
    *tile = (th_tile){.tileset = th_from_raw_text(raw.tileset),
                      .id = raw.id,
                      .class_name = th_from_raw_text(raw.class_),
                      .size = th_from_raw_vec2(raw.size),
                      .properties = from_raw_properties(raw.properties)};
    for (size_t i = 0; i < raw.shapes.len; i++) th_push(&tile->shapes, from_raw_shape(&raw.shapes.ptr[i]));
    return TH_OK;
}
