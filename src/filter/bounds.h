#include "statistics/bounds.h"
