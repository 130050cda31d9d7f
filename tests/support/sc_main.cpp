// Runs Catch2 inside sc_main. The linker's --wrap=main starts the program here and keeps the main() that all test
// programs share, so that Catch2 is compiled only once.
#include <systemc>

#include <cstdlib>

int catch_main(int argc, char* argv[]) asm("__real_main");
int enter_systemc(int argc, char* argv[]) asm("__wrap_main");

int enter_systemc(int argc, char* argv[]) {
    setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
    return sc_core::sc_elab_and_sim(argc, argv);
}

int sc_main(int argc, char* argv[]) {
    return catch_main(argc, argv);
}
