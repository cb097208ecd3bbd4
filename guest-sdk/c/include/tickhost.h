// The SDK for writing a tickhost game or mod in C. `docs/c.md` is the manual.
#pragma once

#include "tickhost/base.h"
#include "tickhost/collision.h"
#include "tickhost/declare.h"
#include "tickhost/entities.h"
#include "tickhost/maps.h"
#include "tickhost/outside.h"
#include "tickhost/paths.h"
#include "tickhost/random.h"
#include "tickhost/room.h"
#include "tickhost/sessions.h"
#include "tickhost/types.h"
#include "tickhost/vectors.h"
