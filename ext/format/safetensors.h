/* The header of Hugging Face's safetensors files. */
#pragma once

#include "format/matrix_file.h"

bool safetensors_detect(Input *input, Error *error);

/* Readies a zeroed reader for the tensor of that name. If the name is NULL, that is the file's only
 * tensor, or else its only matrix of floating-point numbers. */
bool safetensors_open(MatrixReader *reader, Input *input, const char *name, Error *error);
