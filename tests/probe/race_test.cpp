#include "probe/search/race.hpp"

#include <gtest/gtest.h>

namespace fftune {
namespace {

using Of = Finalist::Of;

TEST(Ruling, PrefersThePlanThatHoldsUpAmongOtherData) {
  EXPECT_EQ(winner_of({{Of::challenger, 11.4, 13.5}, {Of::challenger, 12.9, 13.0}}), 1U);
}

TEST(Ruling, NeverTradesAnIncumbentForAPlanThatIsSlowerAtTheObjective) {
  EXPECT_EQ(winner_of({{Of::incumbent, 11.4, 13.5}, {Of::challenger, 12.9, 13.0}}), 0U);
  EXPECT_EQ(winner_of({{Of::incumbent, 11.4, 13.5}, {Of::challenger, 11.5, 13.0}}), 0U);
  EXPECT_EQ(winner_of({{Of::incumbent, 11.4, 13.5}, {Of::challenger, 11.4, 13.0}}), 1U);
  EXPECT_EQ(winner_of({{Of::incumbent, 11.4, INFINITY}, {Of::challenger, 12.9, 13.0}}), 1U);
}

TEST(Ruling, WithinTheNoiseCufftStaysAndAStalePlanGoes) {
  EXPECT_EQ(winner_of({{Of::challenger, 98, 98}, {Of::cufft, 100, 100}}), 1U);
  EXPECT_EQ(winner_of({{Of::challenger, 96, 96}, {Of::cufft, 100, 100}}), 0U);
  EXPECT_EQ(winner_of({{Of::stale_incumbent, 100, 100}, {Of::challenger, 101, 101}}), 1U);
  EXPECT_EQ(winner_of({{Of::incumbent, 100, 100}, {Of::challenger, 101, 101}}), 0U);
}

TEST(Race, AColdTimeDecidesOnlyATieAndOnlyByAClearLead) {
  EXPECT_EQ(winner_of({{Of::incumbent, 100, 100, 150}, {Of::challenger, 100.3, 100.3, 140}}), 1U);
  EXPECT_EQ(winner_of({{Of::incumbent, 100, 100, 150}, {Of::challenger, 100.3, 100.3, 149}}), 0U);
  EXPECT_EQ(winner_of({{Of::incumbent, 100, 100, 150}, {Of::challenger, 101, 101, 110}}), 0U);
  EXPECT_EQ(winner_of({{Of::incumbent, 100, 100, 140}, {Of::challenger, 99.7, 99.7, 150}}), 0U);
  EXPECT_EQ(winner_of({{Of::cufft, 100, 100}, {Of::challenger, 100, 100, 110}}), 0U);
}

}  // namespace
}  // namespace fftune
