/* The functions that read a vecsim table by name: vec_lookup and vec_embed. */
#pragma once

#include "sqlite/function.h"

extern const Function EMBED_FUNCTIONS[];
