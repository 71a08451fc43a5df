/* vec_knn: the nearest rows of a table, for each of many queries. */
#pragma once

#include "sqlite/rows.h"

extern const RowSource VEC_KNN;
