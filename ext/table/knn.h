/* vec_knn: the nearest rows of a table, for each of many queries. */
#pragma once

#include "sqlite/row_source.h"

extern const RowSource VEC_KNN;
