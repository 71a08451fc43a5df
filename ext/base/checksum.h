/* Notices damage to stored bytes. It is no defence against a forger. */
#pragma once

#include "base/common.h"

uint64_t checksum(const void *bytes, size_t size, uint64_t seed);
