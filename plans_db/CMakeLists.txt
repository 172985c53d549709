# The static library where there is one, so that the command runs on machines without SQLite.
find_library(SQLite3_LIBRARY NAMES libsqlite3.a sqlite3)
find_package(SQLite3 3.35 REQUIRED)

# By its variables: SQLite's imported target has no name that both old and new CMake take without a warning.
fftune_folder(PUBLIC fftune_runtime fmt::fmt PRIVATE ${SQLite3_LIBRARIES})
target_include_directories(fftune_plans_db SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})
