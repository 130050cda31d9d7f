#include "platform/cli/program.hpp"

int main(int argc, char* argv[]) {
    return coffer::cli::run_program(argc, argv);
}
